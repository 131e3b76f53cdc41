"""Brings a database to the current schema, and refuses one that is at another."""

from pathlib import Path

import sqlalchemy as sa

from clustune.errors import SchemaVersionError
from clustune.store.database import Connection, Database

# Named here so that an ordinary start need not load Alembic; a test holds it to the migrations.
HEAD = "0002"

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "migrations"
MIGRATIONS = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parents[1] / "migrations"

_LOCK_KEY = int.from_bytes(b"clustune")


def _revision(db: Connection) -> str:
    """Revisions are zero-padded numbers, so they sort; an empty database has ""."""
    if not sa.inspect(db).has_table("alembic_version"):
        return ""
    found: str = db.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
    if found > HEAD:
        raise SchemaVersionError(
            f"The database's schema ({found}) is newer than this Clustune's ({HEAD}). "
            "Upgrade Clustune."
        )
    return found


def check(database: Database) -> None:
    with database.read() as db:
        found = _revision(db)
    if found != HEAD:
        raise SchemaVersionError(
            f"The database's schema ({found or 'none yet'}) is older than this Clustune's "
            f"({HEAD}). Run `clustune migrate`."
        )


def upgrade(database: Database) -> bool:
    """Apply what is missing, in one transaction. Returns whether anything was."""
    with database.read() as db:
        if _revision(db) == HEAD:
            return False

    from alembic import command
    from alembic.config import Config

    with database.write() as db:
        if not database.is_sqlite:
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_KEY)))
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
    return True
