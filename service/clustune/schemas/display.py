"""Replies as a notebook shows them: in a line, as an HTML table, and as a pandas frame."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib import import_module
from typing import Any

from pydantic import BaseModel

from clustune.engine.base.findings import ColumnProfile
from clustune.schemas.clusterings import Clustering, ClusteringSummary, ClusterSummary, Proposal
from clustune.schemas.handover import Rules
from clustune.schemas.sessions import Session

type Record = dict[str, Any]

SHOWN_ROWS = 60
SHOWN_COLUMNS = 6
LONGEST_TEXT = 120
_FIGURES = {"text", "mean", "median", "lower_quartile", "upper_quartile", "index", "missing_share"}


def line(reply: BaseModel) -> str | None:
    """None for a reply that is short as it is."""
    match reply:
        case ClusteringSummary():
            sizes = ", ".join(f"{each.size:,}" for each in reply.clusters[:8])
            more = ", …" * (len(reply.clusters) > 8)
            about = f"{len(reply.clusters)} clusters of {sizes}{more} rows"
            return f"{type(reply).__name__} {reply.id}: {about}, reward {reply.reward:.3f}"
        case Session():
            best = f", {len(reply.best.clusters)} clusters" if reply.best else ""
            name = f" {reply.name!r}" if reply.name else ""
            spent = f"{reply.evaluations:,} evaluations, {reply.answers:,} answers"
            return f"Session {reply.id}{name}: {reply.status}, {spent}{best}"
        case Rules():
            return f"{len(reply.rules)} rules, right on {reply.agreement:.1%} of held-out rows"
    return None


def records(reply: BaseModel) -> list[Record]:
    """One for each cluster or rule. Any other reply is one record."""
    match reply:
        case Clustering():
            columns = [*filter(None, [reply.label]), *reply.columns]
            return [
                {"cluster": each.id, "name": each.name, "size": each.size, "share": each.share}
                | {"description": each.description}
                | {f"{c.name} (typical)": c.clusters[at].text for c in columns}
                | {"note": each.note}
                for at, each in enumerate(reply.clusters)
            ]
        case ClusteringSummary():
            return [{"cluster": c.id} | c.model_dump(exclude={"id"}) for c in reply.clusters]
        case Session():
            return records(reply.best) if reply.best else []
        case Rules():
            return [rule.model_dump(exclude={"conditions"}) for rule in reply.rules]
    return [reply.model_dump()]


def html(reply: BaseModel) -> str | None:
    if (caption := line(reply)) is None:
        return None
    shown = _table(caption, records(reply), 5 + SHOWN_COLUMNS)
    if not isinstance(reply, Proposal):
        return shown
    if reply.rival:
        shown += _table(f"Its rival: {line(reply.rival)}", records(reply.rival), 5 + SHOWN_COLUMNS)
    call = "prefer(proposal, proposal.rival)" if reply.rival else "rate_and_next(proposal, stars)"
    return f"{shown}<p>Answer with <code>client.{call}</code>.</p>"


def frame(rows: Iterable[Record]) -> Any:
    return import_module("pandas").DataFrame(rows)


class Profiles(list[ColumnProfile]):
    """Each column's profile. Its cells are in the order of `clusters`."""

    def __init__(self, profiles: Iterable[ColumnProfile], clusters: Sequence[ClusterSummary]):
        super().__init__(profiles)
        self.clusters = clusters

    def __repr__(self) -> str:
        return f"<Profiles of {len(self):,} columns in {len(self.clusters)} clusters>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        heads = [f"{each.id}: {each.name}" for each in self.clusters]
        rows = [
            {"column": each.name, "all rows": each.overall.text}
            | {head: cell.text for head, cell in zip(heads, each.clusters, strict=True)}
            for each in self
        ]
        return _table(repr(self)[1:-1], rows, 2 + SHOWN_ROWS)

    def to_pandas(self) -> Any:
        """One row for each column and cluster."""
        return frame(
            {"column": each.name, "cluster": cluster.id, "name": cluster.name}
            | cell.model_dump(include=_FIGURES)
            for each in self
            for cluster, cell in zip(self.clusters, each.clusters, strict=True)
        )


def _table(caption: str, rows: Sequence[Mapping[str, Any]], width: int) -> str:
    def cells(tag: str, values: Iterable[Any]) -> str:
        texts = (f"{v:.3f}" if type(v) is float else "" if v is None else str(v) for v in values)
        return "".join(f"<{tag}>{escape(text[:LONGEST_TEXT])}</{tag}>" for text in texts)

    names = list(rows[0])[:width] if rows else []
    body = "".join(f"<tr>{cells('td', map(row.get, names))}</tr>" for row in rows[:SHOWN_ROWS])
    caption += f" (the first {SHOWN_ROWS} are shown)" * (len(rows) > SHOWN_ROWS)
    # Jupyter would take the text between two dollar signs for a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(caption)}</b></p><table><thead>'
        f"<tr>{cells('th', names)}</tr></thead><tbody>{body}</tbody></table></div>"
    )
