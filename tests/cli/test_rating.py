import pytest

from tests.calls import FEATURES


@pytest.fixture
def rated(client, dataset):
    return client.start(dataset, k=3, columns=FEATURES).id


def test_answers_are_stored_and_a_later_sitting_goes_on(cli, client, rated):
    first = client.proposal(rated)
    ran = cli(f"rate {rated}", typed="4\n2\nq\n5\n")
    assert first.clusters[0].description in ran.err
    assert "2 answers" in ran.out
    log = client.feedback(rated)
    assert [each.answer.rating for each in log] == [4, 2]
    assert log[0].answer.clustering_id == first.id
    assert "Proposal 3" in cli(f"rate {rated}").err


def test_every_kind_of_answer_is_understood(cli, client, rated):
    lines = "keep 0|s|matters spend|ignore height|together 0 3|apart 0 1|3|u|name 0 Big spenders"
    ran = cli(f"rate {rated}", typed=lines.replace("|", "\n") + "\n")
    kinds = [each.answer.kind for each in client.feedback(rated)]
    assert kinds == ["cluster", "skip", "column", "column", "rows", "rows", "rating"]
    assert client.session(rated).answers == 6
    assert "Big spenders" in ran.err.rpartition("--- Proposal")[2]


def test_a_slip_is_explained_and_stores_nothing(cli, client, rated):
    ran = cli(f"rate {rated}", typed="7\n\nu\na\nkeep 99\nignore nothing\n?\nrows\nbest\n")
    for text in ("not an answer", "no answer to undo", "'nothing'", "merge ID ID", "reward"):
        assert text in ran.err
    assert client.feedback(rated) == []


def test_pairs_are_compared(cli, client, dataset):
    session = client.start(dataset, k=3, columns=FEATURES, proposals="pairs")
    shown = client.proposal(session)
    assert "Proposal 1 B" in cli(f"rate {session.id}", typed="b\n").err
    (given,) = client.feedback(session)
    assert (given.answer.better, given.answer.worse) == (shown.rival.id, shown.id)


def test_a_paused_session_asks_to_be_resumed(cli, client, rated):
    client.pause(rated)
    assert "clustune resume" in cli(f"rate {rated}", status=1).err
