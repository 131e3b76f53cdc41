import io
import json
import re
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from clustune import Client
from clustune.client import options
from clustune.errors import AmbiguousInputError, ConflictError, InvalidInputError, NotFoundError
from clustune.schemas.evaluations import NewEvaluation
from clustune.schemas.predictions import RankingQuery
from clustune.schemas.sessions import NewSession
from clustune.schemas.tables import ReadOptions
from clustune.sources import Reading
from tests.calls import FEATURES, customers

ROOT = Path(__file__).parents[2]


def test_a_frame_becomes_clusters(client):
    frame = pd.DataFrame(customers())
    session = client.start(client.upload(frame), label="segment", budget=60)
    frame["cluster"] = client.assignments(session)
    assert pd.crosstab(frame.cluster, frame.segment).max(axis=1).sum() > 0.9 * len(frame)
    assert client.predict(session, frame).clusters == frame.cluster.tolist()


def test_a_session_a_clustering_or_either_id_names_a_clustering(client, session):
    refs = session, session.id, session.best, session.best.id
    assert {client.clustering(ref).id for ref in refs} == {session.best.id}
    assert client.best(session).id == client.clusterings(session)[0].id == session.best.id


def test_a_resumed_session_ends_where_a_longer_one_does(client, dataset, session):
    short = client.wait(client.start(dataset, label="segment", budget=20))
    client.resume(short, budget=40)
    assert client.assignments(short) == client.assignments(session)
    assert client.history(short) == client.history(session)


def test_lists_are_read_to_their_end(client, session, monkeypatch):
    monkeypatch.setattr("clustune.client.connection._PAGE", 7)
    assert len(list(client.visited_states(session))) == session.evaluations


def test_waiting_can_time_out_and_draw_a_bar(client, dataset, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    endless = client.start(dataset, label="segment", budget=1_000_000)
    with pytest.raises(TimeoutError, match=endless.id):
        client.wait(endless, progress=True, timeout=0)
    assert client.pause(endless).status == "paused"
    printed = capsys.readouterr()
    assert "━" in printed.err
    assert printed.out == ""
    client.delete_session(endless)
    with pytest.raises(NotFoundError):
        client.session(endless)


def test_feedback_is_given_and_undone(client, dataset):
    session = client.start(dataset, k=3, columns=FEATURES)
    first = client.proposal(session)
    client.rate(first, 2)
    second = client.proposal(session)
    assert second.id != first.id
    client.undo(client.prefer(second, first))
    client.skip(client.proposal(session))
    client.answer(session, "column", column="height", remark="ignore")
    assert client.clustering(session).weights.get("height", 0) == 0
    assert len(client.feedback(session)) == 4
    assert client.session(session).answers == 3


def test_names_reach_the_exports(client, dataset, tmp_path):
    session = client.start(dataset, label="segment", budget=20)
    client.name_cluster(session, 0, name="Thrifty", note="Call them")
    assert client.name_cluster(session, 0, note=None).name == "Thrifty"
    read_xlsx = partial(pd.read_excel, engine="openpyxl")
    for ending, read in {"csv": pd.read_csv, "xlsx": read_xlsx, "parquet": pd.read_parquet}.items():
        client.export(session, path := tmp_path / f"rows.{ending}")
        rows = read(path)
        assert rows.cluster.tolist() == client.assignments(session)
        assert set(rows.cluster_name[rows.cluster == 0]) == {"Thrifty"}
    client.export_profiles(session, held := io.BytesIO())
    assert b"Thrifty" in held.getvalue()


def test_rows_are_ranked(client, dataset, session):
    assert client.rank(session, row=5, limit=1)[0].row == 5
    assert client.rank_dataset(dataset, query=customers()[7])[0].row == 7
    nearest_first = [row.distance for row in client.cluster_rows(session, 0, order="distance")]
    assert nearest_first == sorted(nearest_first)


def test_a_session_follows_its_dataset_to_new_versions(client):
    dataset = client.upload(customers())
    session = client.wait(client.start(dataset, label="segment", budget=40))
    assert client.append(dataset, pd.DataFrame(customers(60, seed=1))).row_count == 180
    report = client.refresh(session)
    assert (report.rows_before, report.rows_after) == (120, 180)
    assert len(client.assignments(session)) == 180
    assert client.refreshes(session) == [report]
    client.replace(dataset, customers(90, seed=2))
    client.change_dataset(dataset, columns={"age": {"used": False}})
    origins = [version.origin for version in client.versions(dataset)]
    assert origins == ["retype", "replace", "append", "upload"]
    assert client.rows(dataset, limit=2, version=1) == customers()[:2]
    with pytest.raises(ConflictError):
        client.delete_dataset(dataset)
    client.delete_dataset(dataset, force=True)
    assert dataset.id not in [each.id for each in client.datasets()]


def test_a_session_is_exported_imported_and_reused(client, dataset, tmp_path):
    source = client.start(dataset, label="segment", budget=40)
    client.export_session(source, path := tmp_path / "session.json")
    imported = client.import_session(path)
    assert imported in client.imports()
    later = client.upload(customers(seed=3))
    assert {source.id, imported.id} <= {each.id for each in client.reusable(later, "segment")}
    for earlier in (source, imported):
        heir = client.start(later, reuse=earlier, label="segment", budget=10)
        assert heir.reused.source_id == earlier.id
    client.delete_import(imported)
    with pytest.raises(NotFoundError):
        client.imported(imported)


def test_an_evaluation_and_a_verdict_are_waited_for(client, dataset, session):
    started = client.evaluate(dataset, "segment", folds=2, budget=10)
    assert client.wait_for_evaluation(started).report.folds_done == 2
    assert started.id in [each.id for each in client.evaluations(dataset)]
    client.delete_evaluation(started)
    assert client.verdict(session).result.summary


def test_the_servers_messages_are_raised(client, dataset, session):
    with pytest.raises(InvalidInputError, match="'segmnt'"):
        client.start(dataset, label="segmnt")
    with pytest.raises(InvalidInputError, match="`lable`"):
        client.start(dataset, lable="segment")
    with pytest.raises(InvalidInputError, match="'spend'"):
        client.predict(session, [{"age": 3}])


def test_an_ambiguous_file_names_the_keyword_that_settles_it(client, tmp_path):
    (path := tmp_path / "dates.csv").write_text("day,n\n01/02/2024,1\n03/04/2024,2\n")
    with pytest.raises(AmbiguousInputError) as raised:
        client.upload(path)
    assert "day_first" in raised.value.choices
    dataset = client.upload(path, **{raised.value.option: "day_first"})
    assert client.rows(dataset)[0]["day"].startswith("2024-02-01")


@pytest.mark.parametrize("odd", ["..", "../sessions", "a?b#c", "%2e%2e", "\n"])
def test_an_id_stays_an_id(client, odd):
    with pytest.raises(NotFoundError):
        client.dataset(odd)


def test_a_failed_export_leaves_files_as_they_were(client, session, tmp_path):
    pd.DataFrame(customers(5)).to_csv(path := tmp_path / "new.csv", index=False)
    before = path.read_bytes()
    with pytest.raises(NotFoundError):
        client.export("nothing", path)
    with pytest.raises(InvalidInputError, match="would replace"):
        client.export_predictions(session, path, path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("keywords", "body", "apart"),
    [
        (options.Searching, NewSession, {"dataset_id", "reuse", "renamed"}),
        (options.Evaluating, NewEvaluation, {"dataset_id", "label"}),
        (options.Querying, RankingQuery, set()),
        (Reading, ReadOptions, set()),
    ],
)
def test_the_keywords_are_the_apis_fields(keywords, body, apart):
    assert set(keywords.__annotations__) | apart == set(body.model_fields)


def test_the_client_has_every_route():
    source = "".join(path.read_text() for path in (ROOT / "service/clustune/client").glob("*.py"))
    source = source.replace("{self._under(clustering)}", "/clusterings/{}")
    known = {re.sub(r"{.*?}", "{}", path) for path in re.findall(r'"(/[^"]*)"', source)}
    spec = json.loads((ROOT / "openapi/openapi.json").read_text())
    routes = {re.sub(r"{.*?}", "{}", path) for path in spec["paths"]}
    assert routes - known == {"/healthz", "/metrics", "/sessions/{}/events"}


def test_the_address_comes_from_the_environment(url, monkeypatch):
    monkeypatch.setenv("CLUSTUNE_URL", url)
    with Client() as client:
        assert client.server().version
