from pathlib import Path

import duckdb
import pandas as pd


def test_a_sample_is_taught_and_handed_over(cli, as_json):
    pd.read_csv("table.csv").to_parquet("all.parquet")
    assert "--sample" in cli("pull all.parquet", status=1).err
    dataset = as_json("pull all.parquet --sample 90")
    assert dataset["row_count"] == 90
    session = as_json("start --label segment --budget 30 --wait", dataset["id"])["id"]
    cli("report -o report.html", session)
    assert "3 segments of the 90 rows" in Path("report.html").read_text()
    assert "any other row" in cli("rules --leaves 4 --adopt", session).out
    with duckdb.connect() as db:
        db.read_parquet("all.parquet").create_view("everyone")
        assigned = db.sql(cli("sql --table everyone", session).out).df()
    assert pd.crosstab(assigned.cluster, assigned.segment).max().sum() > 100

    cli("export --what session -o session.json", session)
    copy = as_json("copy session.json", as_json("pull all.parquet --sample 90")["id"])
    assert copy["best"]["clusters"] == as_json("watch", session)["best"]["clusters"]
