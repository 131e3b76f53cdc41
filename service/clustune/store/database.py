"""Connections and transactions, alike on SQLite and Postgres."""

import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy import exc
from sqlalchemy.dialects import postgresql, sqlite

from clustune.errors import InvalidInputError, UnavailableError

log = logging.getLogger(__name__)

type Connection = sa.Connection
type Row = sa.Row[*tuple[Any, ...]]

_SQLITE_PRAGMAS = (
    "busy_timeout = 60000",
    "page_size = 16384",  # Stores a large table sooner. It takes effect only before WAL is set.
    "journal_mode = WAL",
    "foreign_keys = ON",
    "secure_delete = ON",
    f"journal_size_limit = {64 * 2**20}",
)
_POSTGRES_DEFAULTS = {
    "application_name": "clustune",
    "connect_timeout": "3",
    "tcp_user_timeout": "10000",
    "client_encoding": "utf8",
}
_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.

_DOWN = (
    "The database is not available. Try again shortly; if this lasts, check that it is running "
    "and has disk space, and CLUSTUNE_DATABASE_URL."
)
_READ_ONLY = (
    "The database is read-only. Try again shortly; if this lasts, check the permissions of "
    "SQLite's file and folder, or that CLUSTUNE_DATABASE_URL names Postgres's primary."
)
_NO_RIGHTS = (
    "Clustune's role lacks rights in the database. Make it the database's owner, or grant it "
    "USAGE and CREATE on the schema and ALL on Clustune's tables."
)
_OUTAGES = frozendict(
    {
        "25P03": _DOWN,  # Postgres ended a stalled transaction.
        "25006": _READ_ONLY,
        "42501": _NO_RIGHTS,
        "3F000": _NO_RIGHTS,  # No schema that the role may use.
        "SQLITE_READONLY": _READ_ONLY,
        "SQLITE_READONLY_DIRECTORY": _READ_ONLY,
    }
)


def new_id() -> str:
    return secrets.token_hex(10)


class Database:
    def __init__(self, url: sa.URL, connections: int) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # Reads skip BEGIN and ROLLBACK, two round trips; `write` begins by hand.
        self._engine = sa.create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_size=connections,
            max_overflow=0,
            pool_use_lifo=True,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
            json_serializer=_to_json,
            json_deserializer=orjson.loads,
        )
        # SQLite's own wait for the write lock sleeps and retries, which is slow and unfair.
        self._one_writer: AbstractContextManager[object] = nullcontext()
        if self.is_sqlite:
            self._one_writer = threading.Lock()
        configure = _configure_sqlite if self.is_sqlite else _configure_postgres
        sa.event.listen(self._engine, "connect", configure)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement stands alone."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.SQLAlchemyError as error:
            if (outage := _outage(error)) is None:
                raise
            raise UnavailableError(outage) from error

    @contextmanager
    def write(self, flush: bool = True) -> Iterator[Connection]:
        """One transaction, durable when the block ends.

        Without `flush`, SQLite leaves it to reach the disk with the next. Only a failure of the
        machine can then undo it, and that ends every process that relied on it too.
        """
        with self._one_writer, self.read() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A process that stalls here must not keep its row locks from the others.
                connection.exec_driver_sql(
                    "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'"
                )
            yield connection

    def compact(self) -> None:
        """Write SQLite's file anew and empty its log, which gives space back. `secure_delete`
        alone misses the bytes that stay behind when rows move between pages."""
        if not self.is_sqlite:
            return
        with self._one_writer, self.read() as connection:
            try:
                connection.exec_driver_sql("VACUUM")
            except exc.OperationalError as error:  # It needs room for a copy.
                log.warning("the database was not compacted", extra={"reason": str(error.orig)})
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                log.warning("a reader kept the database's log from being emptied")

    def close(self) -> None:
        self._engine.dispose()


def _outage(error: exc.SQLAlchemyError) -> str | None:
    """What to tell the caller, unless the error is a bug of Clustune's."""
    cause = getattr(error, "orig", None)
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
    is_damaged = type(error) is exc.DatabaseError
    is_down = isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError)
    return _OUTAGES.get(code, _DOWN if is_damaged or is_down else None)


def _to_json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _configure_postgres(connection: Any, _: object) -> None:
    # A pooler such as PgBouncer gives a process id of its own. Behind one, the next transaction
    # may run in a process that has not prepared the statement.
    (process,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    if process != connection.info.backend_pid:
        connection.prepare_threshold = None
    connection.rollback()


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise InvalidInputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Clustune needs 3.35 or newer. "
            "Upgrade SQLite or Python, or set CLUSTUNE_DATABASE_URL to a Postgres database."
        )
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def locate(database_url: str | None, data_dir: Path) -> sa.URL:
    """The database that the settings name; by default a file in `data_dir`, made private."""
    if database_url is None:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = data_dir / "clustune.db"
        if not file.exists():
            file.touch(mode=0o600)
        return sa.URL.create("sqlite", database=str(file))
    scheme = database_url.partition("://")[0]
    try:
        url = sa.make_url(database_url)
        if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
            query = {**_POSTGRES_DEFAULTS, **url.query}
            return url.set(drivername="postgresql+psycopg", query=query)
        if scheme == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    except exc.ArgumentError, ValueError:
        pass
    raise InvalidInputError(
        "CLUSTUNE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE or "
        "sqlite:///FILE. Unset it to use the embedded database."
    )


def by_dialect(build: Callable[[Any], sa.Executable]) -> Callable[[Connection], sa.Executable]:
    """Build a statement from each dialect's own `insert`, which alone knows ON CONFLICT."""
    built = {"sqlite": build(sqlite.insert), "postgresql": build(postgresql.insert)}
    return lambda connection: built[connection.dialect.name]


def page(
    db: Connection, query: sa.Select[*tuple[Any, ...]], offset: int, limit: int
) -> tuple[list[Row], int]:
    """One stretch of a query's rows, and how many there are in all."""
    rows = list(db.execute(query.offset(offset).limit(limit)))
    if len(rows) < limit and (rows or not offset):
        return rows, offset + len(rows)
    counted = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
    return rows, db.execute(counted).scalar_one()
