"""The commands that need no server."""

import io
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

from clustune import Client
from clustune.local import Local
from clustune.settings import Settings
from tests.servers import run_clustune, server_thread


@pytest.fixture(autouse=True)
def _no_server(cli, vacant_url, tmp_path, monkeypatch):
    monkeypatch.delenv("CLUSTUNE_URL")
    monkeypatch.setenv("CLUSTUNE_PORT", str(urlsplit(vacant_url).port))
    monkeypatch.setenv("CLUSTUNE_DATA_DIR", str(tmp_path / "data"))


def files():
    return {path.name for path in Path().iterdir()}


def test_fit_finds_what_a_server_finds_and_keeps_nothing_else(client, session, vacant_url):
    words = "fit table.csv --label segment --budget 60 -o clusters.csv"
    ran = run_clustune(*words.split(), url=vacant_url, data_dir="data")
    assert ran.returncode == 0, ran.stderr
    assert pd.read_csv("clusters.csv").cluster.tolist() == client.assignments(session)
    assert files() == {"table.csv", "clusters.csv"}


def test_a_fitted_model_predicts(cli, as_json):
    piped = cli(
        "fit - --label segment --budget 20 -o - --model model.json",
        typed=Path("table.csv").read_text(),
    )
    clusters = pd.read_csv(io.StringIO(piped.out)).cluster.tolist()
    assert as_json("predict model.json table.csv")["clusters"] == clusters
    cli("predict model.json table.csv -o assigned.parquet")
    assert pd.read_parquet("assigned.parquet").cluster.tolist() == clusters


def test_fit_learns_from_ratings(cli):
    ran = cli("fit table.csv -k 3 -o clusters.csv", typed="2\nu\n1\nignore segment\nname 0 Mine\n")
    assert "Proposal 3" in ran.err
    assert "segment" not in ran.out.splitlines()[1]
    assert pd.read_csv("clusters.csv").cluster.nunique() == 3


@pytest.mark.parametrize(("answers", "status"), [(0, 130), (1, 0)])
def test_ctrl_c_between_proposals_loses_no_answer(cli, monkeypatch, answers, status):
    def interrupted(local, session, proposal=Local.proposal):
        if local.wait(session).answers == answers:
            raise KeyboardInterrupt
        return proposal(local, session)

    monkeypatch.setattr(Local, "proposal", interrupted)
    cli("fit table.csv -k 3 -o clusters.csv", typed="5\n5\n", status=status)
    assert files() - {"table.csv"} == ({"clusters.csv"} if answers else set())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--label segmnt -o out.csv", "'segmnt'"),
        ("--label segment -k 1 -o out.csv", "`k`"),
        ("--label segment -o table.csv", "would replace"),
        ("--label segment -o nowhere/out.csv", "Cannot write"),
        ("-k 3", "would be lost"),
    ],
)
def test_a_refused_fit_writes_nothing(cli, words, cause):
    before = Path("table.csv").read_bytes()
    assert cause in cli(f"fit table.csv {words}", status=1).err
    assert files() == {"table.csv"}
    assert Path("table.csv").read_bytes() == before


def test_the_demo_waits_for_a_later_server(as_json):
    made = as_json("demo")
    with server_thread(Settings()) as server, Client(server.url) as client:
        assert len(client.proposal(made["session_id"]).clusters) == 3


def test_the_demo_table_replaces_no_file(cli):
    cli("demo -o customers.csv")
    assert len(pd.read_csv("customers.csv")) == 1200
    assert "exists" in cli("demo -o table.csv", status=1).err
