"""Sample a large table of Parquet, teach on the sample, and assign every row in DuckDB and Spark.

    python -m benchmarks.warehouse FOLDER [--rows 100_000_000]

It writes a synthetic table in FOLDER, about 70 bytes a row, and needs the extra `spark` and Java.
The peer is Spark ML's KMeansModel.transform after a VectorAssembler, with the same k, on the same
columns. Each engine counts the rows of each cluster, and the best of its runs is given.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession

from clustune import Client
from clustune.settings import Settings
from clustune.warehouse import sample
from tests.servers import server_thread

K, COLUMNS, SAMPLE = 8, 10, 20_000
MEMORY = "1g"
NAMES = [f"x{j}" for j in range(COLUMNS)]


def write(db, path, rows):
    """Each column is noise around one of two means, which a bit of the segment chooses."""
    cells = (f"random() + random() + (i >> {j % 3} & 1) AS {name}" for j, name in enumerate(NAMES))
    made = db.sql(f"SELECT {', '.join(cells)}, 's' || i % {K} AS segment FROM range({rows}) r(i)")
    made.write_parquet(str(path))


def timed(name, work, runs=1):
    seconds = []
    for _ in range(runs):
        start, result = time.perf_counter(), work()
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {name} | {min(seconds):.1f} s | {peak:,.0f} MiB |", flush=True)
    return result, min(seconds)


def spark_session(folder):
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.driver.memory": MEMORY,
        "spark.sql.codegen.hugeMethodLimit": "8000",  # Java does not compile a longer method.
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": folder,
    }
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


def sizes(frame, column):
    return dict(frame.groupBy(column).count().collect())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=100_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--metric", choices=["manhattan", "euclidean"], default="manhattan")
    options, db = parser.parse_args(), duckdb.connect(config={"memory_limit": MEMORY + "b"})
    if not (path := options.folder / f"rows-{options.rows}.parquet").exists():
        write(db, path, options.rows)
    print("| Step | Time | Python's peak memory so far |\n|---|---|---|")
    drawn, _ = timed("Sample", lambda: sample(path, SAMPLE))
    with tempfile.TemporaryDirectory() as scratch:
        with server_thread(Settings(data_dir=scratch)) as server, Client(server.url) as client:
            wanted = {"label": "segment", "budget": 100, "metric": options.metric}
            session = client.start(client.upload(drawn), **wanted)
            timed("Teach", lambda: client.wait(session, progress=False))
            queries = {each: client.sql(session, each, "everyone") for each in ("duckdb", "spark")}
            used = [name for name in NAMES if f"`{name}`" in queries["spark"]]
        db.read_parquet(str(path)).create_view("everyone")
        counting = f"SELECT cluster, count(*) FROM ({queries['duckdb']}) GROUP BY ALL"
        in_duckdb, _ = timed("DuckDB", lambda: dict(db.sql(counting).fetchall()), options.runs)
        with spark_session(scratch) as spark:
            (rows := spark.read.parquet(str(path))).createOrReplaceTempView("everyone")
            vectors = VectorAssembler(inputCols=used, outputCol="features").transform(rows)
            model = KMeans(k=K, seed=0, maxIter=5).fit(vectors.limit(SAMPLE).cache())
            in_spark, ours = timed(
                "Spark", lambda: sizes(spark.sql(queries["spark"]), "cluster"), options.runs
            )
            _, peer = timed(
                "Spark ML", lambda: sizes(model.transform(vectors), "prediction"), options.runs
            )
    assert in_duckdb == in_spark
    print(f"On {len(used)} columns, the SQL takes {ours / peer:.2f} of Spark ML's time.")


if __name__ == "__main__":
    main()
