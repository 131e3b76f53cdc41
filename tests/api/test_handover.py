from html.parser import HTMLParser

import duckdb
import numpy as np
import pandas as pd
import pytest

from tests.calls import customers, ok, refused

MARKUP = '<script>alert("x")</script><img src=x>'


def run(query, **tables):
    with duckdb.connect() as db:
        for name, rows in tables.items():
            db.register(name, pd.DataFrame(rows))
        return db.sql(query).df()


def predicted(api, path, rows):
    return ok(api.post(f"{path}/predict", json={"rows": rows}))["clusters"]


@pytest.fixture
def path(api, dataset_id):
    return f"/clusterings/{api.search(dataset_id, name='Café: 2027/Q1')['best']['id']}"


def test_sql_adds_the_cluster_that_predict_gives(api, path):
    rows = customers(300, seed=1)
    found = run(api.get(f"{path}/sql").text, customers=rows)
    assert list(found) == [*rows[0], "cluster"]
    assert found.cluster.tolist() == predicted(api, path, rows)
    assert "schema.name" in refused(api.get(f"{path}/sql", params={"table": "a..b"}), 422)
    assert "form=rules" in refused(api.get(f"{path}/sql", params={"leaves": 3}), 422)


def test_what_sql_cannot_hold_is_pointed_to_the_rules(api, dataset_id):
    path = f"/clusterings/{api.search(dataset_id, clusterer='knn_graph')['best']['id']}"
    assert "form=rules" in refused(api.get(f"{path}/sql"), 422)
    query = api.get(f"{path}/sql", params={"form": "rules"}).text
    found = run(query, customers=customers()).cluster
    assert np.mean(found == api.read(f"{path}/assignments")["clusters"]) > 0.8
    assert "graph" in refused(api.post(f"{path}/rules", json={}), 409)


def test_adopted_rules_are_the_result_and_assign_as_their_sql_does(api, path):
    rules, rows = api.read(f"{path}/rules", leaves=4), customers(300, seed=1)
    assert 3 <= len(rules["rules"]) <= 4
    assert rules["held_out_rows"] == 30
    assert not rules["is_exact"]
    right = sum(rule["coverage"] * (rule["precision"] or 0) for rule in rules["rules"])
    assert rules["agreement"] == pytest.approx(right)
    query = api.get(f"{path}/sql", params={"form": "rules", "leaves": 4}).text
    by_rules = run(query, customers=rows).cluster.tolist()
    assert np.mean(np.equal(by_rules, predicted(api, path, rows))) > 0.85

    ok(api.patch(f"{path}/clusters/1", json={"name": "Regulars"}))
    adopted = ok(api.post(f"{path}/rules", json={"leaves": 4}), 201)
    assert api.read(f"/sessions/{adopted['session_id']}/best")["id"] == adopted["id"]
    assert adopted["clusters"][1]["name"] == "Regulars"
    assert predicted(api, f"/clusterings/{adopted['id']}", rows) == by_rules
    again = api.read(f"/clusterings/{adopted['id']}/rules")
    assert again["is_exact"]
    assert again["agreement"] == 1
    assert len(again["rules"]) <= 4


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_a_report_tells_all_and_users_text_stays_text(api):
    rows = [{MARKUP: row.pop("spend"), **row} for row in customers()]
    rows = [row | {"segment": MARKUP if row["segment"] == "high" else "no"} for row in rows]
    session = api.search(api.upload(rows), name=MARKUP, k=3, matters=["visits"])
    path = f"/clusterings/{session['best']['id']}"
    ok(api.patch(f"{path}/clusters/0", json={"name": f"A {MARKUP}", "note": f"B {MARKUP}"}))
    page = Page(api.get(f"{path}/report").text)
    assert not page.tags & {"script", "img", "link", "iframe", "a"}
    assert page.attributes <= {"lang", "charset", "http-equiv", "content", "name"} | {
        "class",
        "style",
        "scope",
    }
    assert "url(" not in page.text
    rule = api.read(f"{path}/rules")["rules"][0]["text"]
    for told in (f"A {MARKUP}", f"B {MARKUP}", f"segment: {MARKUP}", "33%", "visits matters", rule):
        assert told in page.text


def test_downloads_are_named_after_the_session_or_its_dataset(api, dataset_id, path):
    header = api.get(f"{path}/report").headers["content-disposition"]
    assert header == (
        'attachment; filename="Caf_-2027-Q1-report.html"; '
        "filename*=UTF-8''Caf%C3%A9-2027-Q1-report.html"
    )
    session = api.search(dataset_id)
    under = f"/clusterings/{session['best']['id']}"
    for route, name in {
        f"{under}/export": "clusters.csv",
        f"{under}/model": "model.json",
        f"{under}/sql?dialect=spark": "spark.sql",
        f"/sessions/{session['id']}/export": "session.json",
    }.items():
        assert f'"customers-{name}"' in api.get(route).headers["content-disposition"]
