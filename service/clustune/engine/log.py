"""An entry of a session's log as the engine takes it: a record, with the clusterings it names."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from clustune.engine.answers.said import Said
from clustune.engine.base.clustering import Clustering
from clustune.engine.encoding.space import Space
from clustune.errors import InvalidInputError


@dataclass(frozen=True, eq=False)
class Answer:
    said: Said
    shown: Mapping[str, Clustering] = field(default_factory=dict)
    """By id. The mapping may fetch each on demand, so hold on to none that is not needed."""
    edited: Clustering | None = None
    """What a merge, split or rule made when it was given. Without it, that is worked out again."""
    reused: bool = False
    """From another session, so it may no longer be what is wanted."""

    @property
    def analyst(self) -> str:
        return self.said.analyst or ""

    @cached_property
    def digest(self) -> int:
        text = f"{self.said!r} {self.reused}".encode(errors="replace")
        return int.from_bytes(hashlib.blake2b(text, digest_size=7).digest())

    def moved(self, move: Callable[[Clustering], Clustering]) -> Answer:
        """With its clusterings laid on other rows."""
        shown = {its_id: move(clustering) for its_id, clustering in self.shown.items()}
        return replace(self, shown=shown, edited=self.edited and move(self.edited))

    def check(self, space: Space, rows: int) -> None:
        """`rows` is how many of the table's rows are those that the answer can mean."""
        self.said.check(_Checks(self.shown, space, rows))

    def applies(self, space: Space, rows: int) -> bool:
        try:
            self.check(space, rows)
        except InvalidInputError:
            return False
        return True


def standing(log: Sequence[Answer]) -> list[Answer]:
    """The answers that may be evidence. Of orders on one subject, the last counts."""
    last = {answer.said.subject: answer for answer in log if answer.said.subject}
    return [
        a for a in log if not a.said.subject or (last[a.said.subject] is a and a.said.is_evidence)
    ]


@dataclass(frozen=True)
class _Checks:
    shown: Mapping[str, Clustering]
    space: Space
    rows: int

    def cluster(self, clustering_id: str, cluster: int) -> None:
        check_cluster(self.shown[clustering_id].ids.tolist(), cluster)

    def column(self, name: str) -> None:
        if name not in self.space.inputs:
            raise InvalidInputError(
                f"This session does not cluster by {name!r}. Name one of its `columns`."
            )

    def row(self, row: int) -> None:
        check_row(row, self.rows)


def check_cluster(ids: list[int], cluster: int, error: type[Exception] = InvalidInputError) -> None:
    if cluster not in ids:
        listed = ", ".join(map(str, sorted(ids)[:30])) + (", …" if len(ids) > 30 else "")
        raise error(f"This clustering has no cluster {cluster}. Its clusters' ids are {listed}.")


def check_row(row: int, count: int) -> None:
    if row >= count:
        raise InvalidInputError(f"There is no row {row}. Rows are counted from 0 to {count - 1}.")
