"""A session exactly as it stands, which a session file holds sealed."""

from typing import Self

from pydantic import Field, model_validator

from clustune.engine.answers import NewFeedback
from clustune.engine.encoding.space import Space
from clustune.engine.reuse.experience import ClusterId, Data, Experience, Outline
from clustune.ops.datasets import problems
from clustune.ops.results import answers, clusterings
from clustune.ops.reuse import seals
from clustune.ops.runtime.service import Service
from clustune.schemas.clusterings import ClusterChange
from clustune.schemas.sessions import SearchOptions
from clustune.schemas.tables import Kind
from clustune.store import feedback
from clustune.store.database import Row

MOST_SEALED_BYTES = 3 * 2**20


class Entry(Data):
    said: NewFeedback
    edited_id: str | None


class Original(Data):
    options: SearchOptions
    k: int | None
    """As it was asked for at the start."""
    k_now: int = Field(ge=1, le=5_000)
    kinds: dict[str, Kind]
    result_id: str
    clusterings: dict[str, Outline] = Field(max_length=5_000)
    members: dict[str, list[ClusterId]]
    """For a graph clusterer, whose centres do not give them: each clustering's assignments."""
    names: dict[ClusterId, ClusterChange]
    log: list[Entry] = Field(max_length=2_000)

    @model_validator(mode="after")
    def _has_what_it_names(self) -> Self:
        named = {each for e in self.log for each in (*e.said.clustering_ids, e.edited_id) if each}
        if not {self.result_id, *named} <= self.clusterings.keys():
            raise ValueError("it names a clustering that it lacks")
        return self

    def check_fit(self, space: Space) -> None:
        """The kernels check no bounds, so a damaged outline must not reach them."""
        for outline in self.clusterings.values():
            Experience(space=space, p=1, states=[outline])


def sealed(service: Service, session: Row) -> str | None:
    """With all answers or, if those are too large, with the orders alone. Else None."""
    problem, found = (
        problems.load(service, session.problem_id),
        clusterings.find(service, session.best_id),
    )
    with service.database.read() as db:
        entries = feedback.standing(db, session.id)
    log = list(answers.by_entry(service, session.problem_id, entries).values())
    for kept in (log[-2_000:], [answer for answer in log if answer.said.is_order][-2_000:]):
        shown = {found.id: clusterings.load(service, found.id)}
        for at, answer in enumerate(kept):
            shown |= {**answer.shown, **({f"edit {at}": answer.edited} if answer.edited else {})}
        numbers = sum(node.centres.size for each in shown.values() for node in each.tree)
        if numbers > seals.MOST_BYTES // 4:
            continue
        content = (
            Original(
                options=session.setup["options"],
                k=problem.options.k,
                k_now=session.setup["k"],
                kinds=session.setup["kinds"],
                result_id=found.id,
                clusterings={its_id: Outline.of(each) for its_id, each in shown.items()},
                members={
                    its_id: each.assignments.tolist()
                    for its_id, each in shown.items()
                    if problem.by_members
                },
                names={
                    each.id: ClusterChange(name=each.name, note=each.note)
                    for each in clusterings.entry(service, found).clusters
                },
                log=[
                    Entry(
                        said=a.said.model_dump(exclude={"analyst"}),
                        edited_id=a.edited and f"edit {at}",
                    )
                    for at, a in enumerate(kept)
                ],
            )
            .model_dump_json()
            .encode()
        )
        text = seals.seal(content, problem.columns)
        if len(content) <= seals.MOST_BYTES and len(text) <= MOST_SEALED_BYTES:
            return text
    return None
