"""From what a user types, an id or a name, to the thing on the server."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from clustune.cli.terminal import aside
from clustune.errors import ConflictError, NotFoundError
lazy from clustune.client import Client
lazy from clustune.schemas.clusterings import Clustering
lazy from clustune.schemas.datasets import DatasetSummary
lazy from clustune.schemas.reuse import ImportedSession
lazy from clustune.schemas.sessions import Session


class _Named(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str | None: ...


def _find[Found: _Named](
    kind: str, ref: str, by_id: Callable[[str], Found], every: Callable[[], Sequence[Found]]
) -> Found:
    with suppress(NotFoundError):
        return by_id(ref)
    named = [each for each in every() if each.name == ref]
    if len(named) > 1:
        ids = ", ".join(each.id for each in named[:5])
        raise ConflictError(
            f"{len(named)} {kind}s are called {ref!r}. Give an id; newest first: {ids}."
        )
    if not named:
        raise NotFoundError(f"No {kind} has the id or name {ref!r}. See `clustune {kind}s`.")
    return named[0]


def dataset(client: Client, ref: str) -> DatasetSummary:
    return _find("dataset", ref, client.dataset, client.datasets)


def session(client: Client, ref: str) -> Session:
    return _find("session", ref, client.session, client.sessions)


def result(client: Client, ref: str) -> Session:
    """A session whose result is about to be used."""
    found = session(client, ref)
    if found.pinned and found.best:
        aside().line(f"Note: this uses the pinned result, clustering {found.best.id}.")
    return found


def imported(client: Client, ref: str) -> ImportedSession:
    return _find("import", ref, client.imported, client.imports)


def clustering(client: Client, ref: str) -> Session | Clustering:
    """The client takes a session for its best clustering."""
    try:
        return result(client, ref)
    except NotFoundError:
        with suppress(NotFoundError):
            return client.clustering(ref)
        raise


def experience(client: Client, ref: str) -> str:
    """The id of a session or of an import."""
    try:
        return result(client, ref).id
    except NotFoundError:
        with suppress(NotFoundError):
            return imported(client, ref).id
        raise
