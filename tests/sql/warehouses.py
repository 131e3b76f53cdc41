"""Real engines, each of which holds an Arrow table under a name and runs a query on it."""

import importlib.util
import os
import sqlite3
import sys
from contextlib import closing, contextmanager
from datetime import date
from decimal import Decimal

import duckdb
import psycopg
import pyarrow as pa
import pytest
from psycopg import sql
from pyarrow import parquet

from tests.servers import program

ZONE = "Pacific/Auckland"
"""Of every connection. It must make no difference."""


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _rows(table):
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


def _answer(cursor):
    names = [column[0] for column in cursor.description]
    return names, [row[-1] for row in sorted(cursor.fetchall(), key=lambda row: row[0])]


@contextmanager
def sqlite():
    def plain(value):
        if isinstance(value, date):
            return str(value)
        return float(value) if isinstance(value, Decimal) else value

    def run(name, table, query):
        with closing(sqlite3.connect(":memory:")) as db:
            names, marks = map(_quoted, table.column_names), "?" * table.num_columns
            db.execute(f"CREATE TABLE {_quoted(name)} ({', '.join(names)})")
            rows = ([*map(plain, row)] for row in _rows(table))
            db.executemany(f"INSERT INTO {_quoted(name)} VALUES ({', '.join(marks)})", rows)
            return _answer(db.execute(query))

    yield run


@contextmanager
def duck():
    def run(name, table, query):
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            db.execute(f"SET TimeZone = '{ZONE}'")
            db.register("given", table)
            db.execute(f"CREATE TABLE {_quoted(name)} AS FROM given")
            found = db.sql(query).to_arrow_table()
            return found.column_names, found.sort_by("id").columns[-1].to_pylist()

    yield run


def _postgres_type(kind):
    if pa.types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    if pa.types.is_decimal(kind):
        return "numeric"
    known = {pa.int64(): "bigint", pa.float64(): "float8", pa.date32(): "date", pa.bool_(): "bool"}
    return known.get(kind, "text")


@contextmanager
def postgres(server):
    def run(name, table, query):
        columns = [
            sql.SQL("{} {}").format(sql.Identifier(field.name), sql.SQL(_postgres_type(field.type)))
            for field in table.schema
        ]
        with psycopg.connect(server.url(), options=f"-c TimeZone={ZONE}") as db:
            made = sql.Identifier(name), sql.SQL(", ").join(columns)
            db.execute(sql.SQL("CREATE TEMPORARY TABLE {} ({})").format(*made))
            with db.cursor().copy(sql.SQL("COPY {} FROM STDIN").format(made[0])) as copy:
                for row in _rows(table):
                    copy.write_row(row)
            db.execute(sql.SQL("ANALYZE {}").format(made[0]))
            return _answer(db.execute(query))

    yield run


@contextmanager
def spark_session(folder):
    """Local, on loopback. Only CI need have it."""
    program("java")
    if importlib.util.find_spec("pyspark") is None:
        refuse = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        refuse("pyspark is not installed (the extra `spark` has it)")
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.sql.session.timeZone": ZONE,
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


@contextmanager
def spark(session, folder):
    def run(name, table, query):
        path = folder / f"{len(list(folder.iterdir()))}.parquet"
        parquet.write_table(table, path)
        session.read.parquet(str(path)).createOrReplaceTempView(f"`{name.replace('`', '``')}`")
        found = session.sql(query)
        rows = found.select("id", found.columns[-1]).collect()
        return found.columns, [cluster for _, cluster in sorted(rows)]

    yield run
