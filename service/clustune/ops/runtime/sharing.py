"""Checking a caller's access to what an id names, and sharing it."""

from collections.abc import Iterable

from clustune.errors import ConflictError, ForbiddenError, InvalidInputError
from clustune.ops.runtime.lookup import missing, required
from clustune.ops.runtime.service import Service
from clustune.schemas.sharing import ShareChange, Sharing
from clustune.store import access, datasets, feedback, tokens
from clustune.store.access import EVERYONE, Level
from clustune.store.database import Connection, Row

type Need = tuple[str, str, Level]
"""A kind of thing, its id, and the level that a request needs on it."""


def check(service: Service, needs: Iterable[Need]) -> None:
    """What the caller may not see is refused just as what does not exist."""
    with service.database.read() as db:
        for kind, its_id, needed in needs:
            found, level = _find(db, kind, its_id)
            if level < needed:
                owner = "an administrator" if found.owner is None else f"its owner, {found.owner},"
                remedy = "to do it" if needed == Level.OWN else f"for {needed.name.lower()} access"
                raise ForbiddenError(
                    f"You may only {level.name.lower()} this {kind}. Ask {owner} {remedy}."
                )


def is_own_answer(service: Service, session_id: str, feedback_id: str) -> bool:
    with service.database.read() as db:
        entry = feedback.find(db, session_id, feedback_id)
    return entry is None or entry.analyst == access.caller.get().name


def _find(db: Connection, kind: str, its_id: str) -> tuple[Row, Level]:
    found = required(access.find_visible(db, its_id), kind, its_id)
    return found, Level.OWN if access.caller.get().is_admin else Level(found.level)


def _subject(db: Connection, kind: str, its_id: str) -> tuple[Row, Level]:
    found, level = _find(db, kind, its_id)
    if (found.kind, found.id) != (kind, its_id):
        raise missing(kind, its_id)
    return found, level


def get(service: Service, kind: str, its_id: str) -> Sharing:
    with service.database.read() as db:
        found, level = _subject(db, kind, its_id)
        shares = access.shares_of(db, its_id) if level == Level.OWN else []
    listed = [
        {
            "member": None if share.member == EVERYONE else share.member,
            "access": Level(share.level).name.lower() if share.subject == its_id else "view",
            "through": None if share.subject == its_id else share.subject,
        }
        for share in shares
    ]
    return Sharing.model_validate(
        {"owner": found.owner, "access": level.name.lower(), "shares": listed}
    )


def change(service: Service, kind: str, its_id: str, wanted: ShareChange) -> Sharing:
    member, level = wanted.member or EVERYONE, Level[wanted.access.upper()]
    with service.database.write() as db:
        found, _ = _subject(db, kind, its_id)
        if level == Level.NONE:
            access.unshare(db, its_id, member)
        else:
            _grant(db, found, member, level)
    return get(service, kind, its_id)


def _grant(db: Connection, subject: Row, member: str, level: Level) -> None:
    if level == Level.RATE and subject.kind != "session":
        raise InvalidInputError(f"Only a session can be rated. Share this {subject.kind} to view.")
    if member != EVERYONE and not tokens.is_live(db, member):
        raise InvalidInputError(
            f"No member is named {member!r}. Check the spelling, or have a token made with "
            "`clustune token create NAME`."
        )
    about = {"dataset_id": None, "job_id": None, "import_id": None}
    if subject.kind in ("dataset", "import"):
        about[f"{subject.kind}_id"] = subject.id
    else:
        about["job_id"] = subject.id
        if _may_open_rows(db, subject, member):
            about["dataset_id"] = subject.dataset_id
    access.share(db, subject=subject.id, member=member, level=int(level), **about)


def _may_open_rows(db: Connection, job: Row, member: str) -> bool:
    """A job shows its dataset's rows, and only the dataset's owner decides who sees those."""
    datasets.hold(db, job.dataset_id)
    if _find(db, "dataset", job.dataset_id)[1] == Level.OWN:
        return True
    theirs = access.find(db, job.dataset_id, member)
    if member != EVERYONE and not (theirs and theirs.level):
        raise ConflictError(
            f"This {job.kind} shows the rows of a dataset that is not shared with {member!r}. "
            "Ask the dataset's owner to share it first."
        )
    return False
