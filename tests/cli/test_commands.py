import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer

from clustune.cli import app
from tests.calls import customers

COMMANDS = typer.main.get_command(app).commands
ADMINISTRATIVE = {"serve", "worker", "migrate", "token"}

# Each command, with something that it prints for a person and a key of its JSON.
TOUR = [
    ("demo", "clustune rate", "session_id"),
    ("fit table.csv --label segment --budget 10", "Influence (", "weights"),
    ("upload table.csv --name NAME", "120 rows, 6 columns", "row_count"),
    ("datasets", "NAME", "row_count"),
    ("datasets NAME", "channel  category", "columns"),
    ("start NAME --label segment --budget 20 --name NAME", "label segment", "status"),
    ("watch NAME", "20 of 20 evaluations", "best"),
    ("pause NAME", "finished", "status"),
    ("resume NAME --budget 10 --wait", "30 of 30 evaluations", "best"),
    ("rate NAME", "finished", "answers"),
    ("sessions NAME", "finished", "status"),
    ("share session NAME --everyone --access rate", "with everyone to rate", "shares"),
    ("share dataset NAME", "with everyone to view, through", "owner"),
    ("name NAME 0 Thrifty", "now Thrifty", "name"),
    ("show NAME", "Thrifty", "clusters"),
    ("profile NAME", "of total", "influence"),
    ("why NAME 5", "the border with", "margin"),
    ("stability NAME", "Thrifty", "resamples"),
    ("verdict NAME", "equal weights", "result"),
    ("segment-counts NAME --label segment", "Start with -k", "recommended"),
    ("evaluate NAME --label segment --folds 2 --budget 5", "equal_weights", "report"),
    ("export NAME -o rows.xlsx", "Wrote rows.xlsx", "path"),
    ("export NAME --what profiles -o profiles.csv", "Wrote", "path"),
    ("export NAME -o rows.parquet", "Wrote", "path"),
    ("pull rows.parquet --sample 50", "50 rows", "row_count"),
    ("report NAME -o report.html", "Wrote", "path"),
    ("rules NAME", "takes a row if", "agreement"),
    ("sql NAME -o assign.sql", "Wrote", "path"),
    ("export NAME --what session -o first.json", "Wrote", "path"),
    ("copy first.json NAME --name copy", "(copy)", "status"),
    ("delete import NAME", "Deleted import", "deleted"),
    ("predict NAME table.csv", '"Thrifty"', "distances"),
    ("merge NAME 1 2", "Keep the merged cluster", "answer"),
    ("undo NAME", "No order is in force", "undone_at"),
    ("split NAME 1 --by age", "[kept apart]", "answer"),
    ("release NAME 1", "ends the order", "replaced"),
    ("keep NAME 0", "Thrifty [kept]", "answer"),
    ("set-apart NAME 'age over 70'", "age over 70", "answer"),
    ("resize NAME --min-share 1%", "under 1%", "answer"),
    ("matters NAME spend", "spend matters", "answer"),
    ("ignore NAME height", "Leave height out", "answer"),
    ("orders NAME", "Leave height out", "kept"),
    ("clusterings NAME", "spend", "weights"),
    ("pin NAME", "is pinned", "pinned"),
    ("unpin NAME", "Session", "pinned"),
    ("upload table.csv --append NAME", "version 2: 240 rows", "version"),
    ("refresh NAME", "Version 1 to 2", "kept_share"),
    ("upload table.csv --replace NAME", "version 3: 120 rows", "version"),
    ("versions NAME", "append", "origin"),
    ("export NAME --what session -o session.json", "Wrote", "path"),
    ("delete session NAME", "Deleted session", "deleted"),
    ("import session.json", "--reuse", "id"),
    ("imports", "NAME", "columns"),
    ("reusable NAME --label segment", "NAME", "fit"),
    ("start NAME --label segment --budget 5 --reuse NAME --wait", "It starts from NAME", "reused"),
    ("delete import NAME", "Deleted import", "deleted"),
    ("delete dataset NAME --force", "Deleted dataset", "deleted"),
]


def test_the_tour_and_the_manual_have_every_command():
    assert {words.split()[0] for words, *_ in TOUR} == COMMANDS.keys() - ADMINISTRATIVE
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", manual)] == []


def test_every_command_speaks_to_a_person(cli):
    for words, text, _ in TOUR:
        assert text.replace("NAME", "read") in cli(words.replace("NAME", "read")).out, words


def test_every_command_prints_one_json_document(as_json):
    for words, _, key in TOUR:
        printed = as_json(words.replace("NAME", "parsed"))
        assert key in (printed[0] if isinstance(printed, list) else printed), words


def test_each_command_has_help(cli):
    assert "clustune demo" in cli("").out
    for name in COMMANDS:
        assert f"Usage: clustune {name}" in cli(f"{name} --help").out


def test_options_reach_the_session(as_json, dataset):
    started = as_json(
        f"start {dataset.id} --label segment -k 4 --column spend --column visits --budget 5",
        *("--metric", "minkowski", "-p", 3, "--strategy", "paper", "--seed", 7),
        *("--representation", '{"kind": "pca"}'),
    )
    assert (started["k"], started["budget"]) == (4, 5)
    wanted = {"metric": "minkowski", "p": 3, "strategy": "paper", "seed": 7}
    assert wanted.items() <= started["options"].items()
    assert started["options"]["representations"][0]["kind"] == "pca"


def test_tables_flow_through_pipes(cli, client, session):
    exported = cli(f"export {session.id}").out
    assert pd.read_csv(io.StringIO(exported)).cluster.tolist() == client.assignments(session)
    assigned = cli(f"predict {session.best.id} -", typed=Path("table.csv").read_text()).out
    assert pd.read_csv(io.StringIO(assigned)).cluster.tolist() == client.assignments(session)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("upload nothing.csv", "No such file"),
        ("watch nothing", "No session has the id or name 'nothing'"),
        ("start DATASET --label segmnt", "'segmnt'"),
        ("start DATASET --metric cosine", "manhattan"),
        ("start DATASET --kind age", "zip=category"),
        ("start DATASET --representation pca", "not JSON"),
        ("export SESSION -o rows.pdf", "csv, xlsx or parquet"),
        ("export SESSION --json", "-o"),
        ("predict SESSION table.csv -o table.csv", "would replace"),
        ("delete dataset DATASET", "force"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(cli, dataset, session, words, cause):
    ran = cli(words.replace("DATASET", dataset.id).replace("SESSION", session.id), status=1)
    assert re.fullmatch(f"Error: .*{re.escape(cause)}.*\n", ran.err)
    assert ran.out == ""


def test_bad_usage_has_its_own_status(cli):
    assert "--help" in cli("start", status=2).err


def test_without_a_server_the_error_says_how_to_start_one(cli, vacant_url):
    assert "clustune serve" in cli("sessions --url", vacant_url, status=1).err


def test_a_name_that_is_used_twice_is_not_guessed(cli, client):
    twins = [client.upload(customers(), "twin").id for _ in range(2)]
    message = cli("delete dataset twin", status=1).err
    assert all(each in message for each in twins)


def test_an_ambiguous_file_names_the_flag_that_settles_it(cli):
    Path("dates.csv").write_text("day,n\n01/02/2024,1\n03/04/2024,2\n")
    assert "--date-order day_first or" in cli("upload dates.csv", status=1).err
    assert "2 rows" in cli("upload dates.csv --date-order day_first").out


def test_users_text_stays_text(cli, as_json):
    odd = "\x1b[2J\x9b31m[red]:smile:\u202e"
    rows = [{f"spend{odd}": row["spend"], "kind": row["segment"] + odd} for row in customers()]
    Path("odd.json").write_text(json.dumps(rows))
    dataset = as_json("upload odd.json")["id"]
    session = as_json(f"start {dataset} -k 3")["id"]
    screens = [
        cli(f"datasets {dataset}").out,
        cli(f"rate {session}", typed="rows\n").err,
        cli(f"show {session}").out,
    ]
    for screen in screens:
        assert r"\x1b[2J\x9b31m[red]:smile:\u202e" in screen
    screens += [cli(f"show {session} --json").out, cli("watch", odd, status=1).err]
    assert all(screen.replace("\n", "").isprintable() for screen in screens)


def test_help_loads_none_of_the_large_libraries():
    code = "import sys; from clustune.cli import run; run([]); print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert {"httpx", "numpy", "pydantic", "rich", "sqlalchemy"} & set(ran.stderr.split()) == set()
