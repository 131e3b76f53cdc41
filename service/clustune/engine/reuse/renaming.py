"""Experience under the names that its columns have today."""

from collections.abc import Mapping

from clustune.engine.reuse.experience import Experience, Outline, PortableAnswer
from clustune.errors import InvalidInputError


def new_name(old: str, names: Mapping[str, str]) -> str:
    """A column whose name has gone to another one is no longer this table's."""
    return names.get(old, f"{old} (before)" if old in names.values() else old)


def renamed(experience: Experience, names: Mapping[str, str]) -> Experience:
    """`names` has today's name for some of the old ones."""
    space = experience.space
    names = {old: new for old, new in names.items() if old in space.inputs}
    if not names:
        return experience
    if len(set(names.values())) < len(names):
        raise InvalidInputError(
            "`renamed` gives two columns of one source the same name. Keep one of the two."
        )

    def action(name: str) -> str:
        kind, colon, column = name.partition(":")
        return kind + colon + new_name(column, names) if colon else name

    def state(old: Outline) -> Outline:
        return old.model_copy(update={"q_values": {action(a): q for a, q in old.q_values.items()}})

    def answer(old: PortableAnswer) -> PortableAnswer:
        fields = old.model_extra or {}
        column = {"column": new_name(fields["column"], names)} if "column" in fields else {}
        by = {"by": [new_name(name, names) for name in fields["by"]]} if fields.get("by") else {}
        return old.model_copy(update=column | by)

    features = {
        kind: tuple(f.model_copy(update={"name": new_name(f.name, names)}) for f in each)
        for kind, each in (("numbers", space.numbers), ("categories", space.categories))
    }
    inputs = {new_name(name, names): kind for name, kind in space.inputs.items()}
    advantages = {new_name(name, names): a for name, a in experience.column_advantages.items()}
    return experience.model_copy(
        update={
            "space": type(space).model_validate({"inputs": inputs, **features}),
            "states": [*map(state, experience.states)],
            "answers": [*map(answer, experience.answers)],
            "column_advantages": advantages,
        }
    )
