"""Opening the database that the settings name."""

from collections.abc import Iterator
from contextlib import contextmanager

from clustune.errors import InvalidInputError, UnavailableError
from clustune.settings import Settings
from clustune.store import migrate
from clustune.store.database import Database, locate


def open_database(settings: Settings) -> Database:
    """SQLite migrates itself. A shared database is migrated only on request, since other
    processes may still be running the older version."""
    with _connected(settings) as database:
        if database.is_sqlite:
            migrate.upgrade(database)
        else:
            migrate.check(database)
    return database


def migrate_database(settings: Settings) -> bool:
    """Returns whether there was anything to do."""
    with _connected(settings) as database:
        changed = migrate.upgrade(database)
    database.close()
    return changed


@contextmanager
def _connected(settings: Settings) -> Iterator[Database]:
    try:
        url = locate(settings.database_url, settings.data_dir)
    except OSError as error:
        raise InvalidInputError(
            f"Cannot keep data in {settings.data_dir}: {error.strerror}. "
            "Set CLUSTUNE_DATA_DIR to a folder that you can write to."
        ) from error
    database = Database(url, settings.database_connections)
    try:
        yield database
    except UnavailableError as error:
        reason = str(getattr(error.__cause__, "orig", error)).splitlines()[0]
        raise UnavailableError(
            f"Cannot use the database {url.set(query={})}: {reason}. {error}"
        ) from error
