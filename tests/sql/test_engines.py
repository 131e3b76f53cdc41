"""All that needs a warehouse is in this file, so that Spark starts once."""

import sqlite3
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
import sqlglot
from pyarrow import parquet

from clustune import Client
from clustune.engine.kernels.tree import clustering_of
from clustune.engine.rules.summary import summarise
from clustune.frames import to_parquet
from clustune.settings import Settings
from clustune.sql.assignment import assignment_sql
from clustune.sql.rules import rules_sql
from clustune.tables import read_columns
from clustune.warehouse import sample
from tests.calls import customers
from tests.servers import server_thread
from tests.sql.cases import CASES, ODD_NAME, Rig, mixed, wide
from tests.sql.warehouses import sqlite


@cache
def fitted(case):
    make, options = CASES[case]
    rig = Rig(mixed(1500), **options)
    return rig, rig.model(make(rig))


def misplaced(warehouse, rig, model, table, name="rows"):
    query = assignment_sql(model, rig.rules, warehouse.dialect, name, "cluster")
    names, clusters = warehouse.run(name, table, query)
    assert names == [*table.column_names, "cluster"]
    expected = rig.predicted(model, table)
    assert len(set(expected)) > 2
    return np.flatnonzero(np.array(clusters) != expected).tolist()


@pytest.mark.parametrize("case", CASES)
def test_new_rows_go_where_predict_sends_them(warehouse, case):
    assert misplaced(warehouse, *fitted(case), mixed(1500, seed=1, new=True), ODD_NAME) == []


def test_200_columns_and_20_clusters_are_within_the_limits(warehouse):
    rig = Rig(wide(400))
    model = rig.model((rig.centres(20, 1, "log"),))
    assert len(model.ids) == 20
    assert misplaced(warehouse, rig, model, wide(300, seed=1)) == []


@pytest.mark.parametrize("case", ["edited", "representations"])
def test_the_rules_in_sql_are_the_rules(warehouse, case):
    rig, model = fitted(case)
    clustering = clustering_of(model.tree, rig.problem.points, np.array(model.ids, np.int32))
    made, table = summarise(rig.problem, clustering, 30), mixed(1500, seed=1, new=True)
    listed = made.listed
    query = rules_sql(made.rules, listed.space, rig.rules, warehouse.dialect, "rows", "cluster")
    chosen = listed.first_fits(listed.space.encode(read_columns(rig.rules, to_parquet(table))))
    assert len(set(chosen.tolist())) > 10
    assert warehouse.run("rows", table, query)[1] == [made.rules[at].cluster for at in chosen]


def test_sqlite_fails_on_text_that_is_no_number_or_date():
    rig, model = fitted("manhattan")
    table, query = mixed(5), assignment_sql(model, rig.rules, "sqlite", "rows", "cluster")
    for name, cell in (("income", "$1,200"), ("joined", "01/02/2024")):
        odd = table.set_column(table.column_names.index(name), name, [[cell] * 5])
        with sqlite() as run, pytest.raises(sqlite3.OperationalError, match=f"{name} must hold"):
            run("rows", odd, query)


@pytest.mark.parametrize("dialect", ["databricks", "snowflake", "bigquery"])
def test_the_dialects_that_are_not_run_parse_as_one_select(dialect):
    rig, model = fitted("representations")
    (query,) = sqlglot.parse(assignment_sql(model, rig.rules, dialect, "a.b", "cluster"), dialect)
    assert query.selects[-1].alias == "cluster"
    assert "O'Brien" in {each.name for each in query.find_all(sqlglot.exp.Literal)}


def test_a_spark_frame_is_sampled_and_then_assigned_in_spark(spark_session, tmp_path):
    table = pa.Table.from_pylist(customers(3_000))
    parquet.write_table(table, tmp_path / "all.parquet")
    frame = spark_session.read.parquet(str(tmp_path / "all.parquet"))
    frame.createOrReplaceTempView("everyone")
    with server_thread(Settings(data_dir=tmp_path)) as server, Client(server.url) as client:
        session = client.start(client.upload(sample(frame, 200)), label="segment", budget=30)
        assigned = spark_session.sql(client.sql(session, "spark", "everyone")).collect()
        assert [row.cluster for row in assigned] == client.predict(session, frame).clusters
