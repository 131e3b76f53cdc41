"""Each order as a command, as a line of the rating loop, and as a call of the client."""

import numpy as np
import pandas as pd
import pytest

from clustune.cli import wishes
from tests.calls import FEATURES, customers

TABLE = pd.DataFrame(customers())


@pytest.fixture
def rated(client, dataset):
    return client.wait(client.start(dataset, k=3, columns=FEATURES)).id


def proposed(client, session):
    return np.array(client.assignments(client.proposal(session)))


def test_clusters_are_edited_kept_and_released(cli, client, rated):
    before = np.array(client.assignments(rated))
    assert "Cluster 0 [kept]" in cli(f"merge {rated} 0 1").out
    merged = proposed(client, rated)
    assert (merged == np.where(before == 1, 0, before)).all()

    ran = cli(f"split {client.proposal(rated).id} 0 --by age --at 40")
    assert "This ends the order: Keep the merged cluster (id 0)" in ran.out
    assert ran.out.count("[kept apart]") == 2
    parts = pd.crosstab(proposed(client, rated)[merged == 0], TABLE.age[merged == 0] > 40)
    assert (parts > 0).sum(axis=None) == 2
    assert "In force again: Keep the merged" in cli(f"undo {rated}").out

    cli(f"release {rated} 0")
    assert client.orders(rated).kept == []
    assert "Keep this cluster (id 0)" in cli(f"keep {rated} 0").out
    cli(f"split {rated} 0 --into 3")
    assert len(client.orders(rated).apart) == 3


def test_a_rule_sets_rows_apart(cli, client, rated):
    cli(f"set-apart {rated}", "age under 50 and channel is web or shop")
    (new,) = client.orders(rated).kept
    wanted = (TABLE.age < 50) & (TABLE.channel != "phone")
    assert ((proposed(client, rated) == new) == wanted).all()
    assert "not a rule" in cli(f"set-apart {rated} young", status=1).err


def test_columns_and_sizes_are_ordered_and_a_refusal_says_why(cli, as_json, client, rated):
    cli(f"matters {rated} height")
    assert client.influence(rated)["height"] >= 0.05
    assert "This ends the order: height matters" in cli(f"ignore {rated} height").out
    assert "left out" in cli(f"split {rated} 0 --by height", status=1).err
    cli(f"release {rated} --column height")
    assert "No order is in force" in cli(f"orders {rated}").out
    assert as_json(f"resize {rated} -k 5 --min-share 15%")["answer"]["min_share"] == 0.15
    sizes = [cluster.size for cluster in client.clustering(rated).clusters]
    assert (len(sizes), min(sizes) >= 18) == (5, True)
    assert "cannot each hold" in cli(f"resize {rated} -k 9", status=1).err


def test_what_uses_a_pinned_result_says_so(cli, as_json, client, dataset, rated):
    first = client.proposal(rated)
    client.resize(rated, k=4)
    assert first.id in cli(f"clusterings {rated}").out
    assert f"pinned to clustering {first.id}" in cli(f"pin {first.id}").out
    for words in (
        f"export {rated} -o out.csv",
        f"export {rated} --what session",
        f"predict {rated} table.csv",
        f"start {dataset.id} --reuse {rated}",
    ):
        assert f"uses the pinned result, clustering {first.id}" in cli(words).err
    assert pd.read_csv("out.csv").cluster.tolist() == client.assignments(first)
    cli(f"unpin {rated}")
    assert "pinned" not in cli(f"show {rated}").err
    assert len(as_json(f"show {rated}")["clusters"]) == 4


def test_the_rating_loop_takes_every_order(cli, client, rated):
    lines = (
        "merge 0 1|split 0 by age at 40|release 0|split 0 by age, spend into 3|release 0|k 3|"
        "rule age over 70|min 5%|matters spend|release spend|keep 0|pin|orders"
    )
    ran = cli(f"rate {rated}", typed=lines.replace("|", "\n") + "\n")
    said = [entry.answer for entry in client.feedback(rated)]
    assert len(said) == 11
    assert (said[1].by, said[1].at) == (["age"], 40)
    assert (said[3].by, said[3].into) == (["age", "spend"], 3)
    assert (said[5].k, said[6].conditions[0].over, said[7].min_share) == (3, 70, 0.05)
    for text in ("[kept]", "ends the order: spend matters", "Orders in force", "is pinned"):
        assert text in ran.err
    cli(f"rate {rated}", typed="unpin\n")
    assert not client.session(rated).pinned


def test_fit_writes_the_pinned_result(cli):
    ran = cli("fit table.csv -k 3 -o out.csv", typed="merge 0 1\npin\nk 5\n")
    assert "that you pinned" in ran.err
    assert pd.read_csv("out.csv").cluster.nunique() == 2


def test_set_up_names_columns_and_shapes_and_reuse_keeps_them(cli, as_json, client, dataset):
    options = "-k 5 --matters spend --matters age --shape spend=log --shape age=over:40"
    first = as_json(f"start {dataset.id} {options} --min-share 0.1 --metric euclidean --wait")
    assert first["options"]["matters"] == ["spend", "age"]
    assert min(cluster["size"] for cluster in first["best"]["clusters"]) >= 12
    shown = cli(f"show {first['id']}").out
    assert shown.count("spend, by ratio") == shown.count("age, over 40 or not") == 2
    second = as_json(f"start {dataset.id} --reuse {first['id']}")
    assert (second["k"], second["options"]) == (5, first["options"])


def test_names_may_hold_the_words_of_a_rule():
    columns = ["age at entry", "who is it", "rent, net", "age"]
    assert wishes.conditions("who is it is R and D or (blank) and age over 1e2", columns) == [
        {"column": "who is it", "levels": ["R and D", None]},
        {"column": "age", "over": 100},
    ]
    division = wishes.division("by rent, net, age at entry", columns)
    assert division == {"by": ["rent, net", "age at entry"], "at": None, "into": None}
