from typing import NamedTuple

import pytest

from tests.sql import warehouses


class Warehouse(NamedTuple):
    dialect: str
    run: object
    """Takes a name, a table that begins with `id`, and a query. Gives its names and last column."""


@pytest.fixture(scope="session")
def spark_session(tmp_path_factory):
    with warehouses.spark_session(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "spark"])
def warehouse(request, tmp_path_factory):
    match request.param:
        case "sqlite":
            opened = warehouses.sqlite()
        case "duckdb":
            opened = warehouses.duck()
        case "postgres":
            opened = warehouses.postgres(request.getfixturevalue("postgres"))
        case "spark":
            session = request.getfixturevalue("spark_session")
            opened = warehouses.spark(session, tmp_path_factory.mktemp("tables"))
    with opened as run:
        yield Warehouse(request.param, run)
