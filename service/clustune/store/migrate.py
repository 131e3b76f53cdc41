"""Brings a database to the current schema, and refuses one that is at another."""

from pathlib import Path

import sqlalchemy as sa
lazy from alembic import command
lazy from alembic.config import Config

from clustune.errors import SchemaVersionError
from clustune.store.database import Connection, Database
from clustune.store.schema import metadata

# Named here so that an ordinary start need not load Alembic; a test holds it to the migrations.
HEAD = "0003"

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "migrations"
MIGRATIONS = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parents[1] / "migrations"

_LOCK_KEY = int.from_bytes(b"clustune")
_ALWAYS_OURS = "version_parts"


def _revision(db: Connection) -> str:
    """Revisions are zero-padded numbers, so they sort; an empty database has ""."""
    tables = set(sa.inspect(db).get_table_names())
    found = ""
    if "alembic_version" in tables:
        found = db.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
    foreign = {"alembic_version"} if found else tables & metadata.tables.keys()
    if foreign and _ALWAYS_OURS not in tables:
        raise SchemaVersionError(
            f"This database holds another program's tables ({', '.join(sorted(foreign))}). Give "
            "Clustune a database of its own or, on Postgres, a schema: create one, and add "
            "?options=-csearch_path%3DSCHEMA to CLUSTUNE_DATABASE_URL."
        )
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


def _check_encoding(db: Connection) -> None:
    # SQL_ASCII stores whatever bytes it is given.
    if (encoding := db.scalar(sa.text("SHOW server_encoding"))) not in ("UTF8", "SQL_ASCII"):
        raise SchemaVersionError(
            f"This database's encoding is {encoding}, which cannot hold every table's text. Make "
            "one with `CREATE DATABASE NAME ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0`."
        )


def upgrade(database: Database) -> bool:
    """Apply what is missing, in one transaction. Returns whether anything was."""
    with database.read() as db:
        if _revision(db) == HEAD:
            return False

    with database.write() as db:
        if not database.is_sqlite:
            _check_encoding(db)
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_KEY)))
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
    return True
