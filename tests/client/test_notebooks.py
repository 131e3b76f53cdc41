from tests.calls import FEATURES


def test_results_are_short_and_become_frames(client, dataset):
    session = client.wait(client.start(dataset, label="segment", budget=20))
    client.name_cluster(session, 0, name="<b>Big</b>")
    best, profiles = client.best(session), client.profiles(session)
    for shown in (client.session(session), best, profiles, client.rules(session)):
        assert len(repr(shown)) < 150
        assert len(str(shown)) < 150
        assert "&lt;b&gt;Big&lt;/b&gt;" in shown._repr_html_()
        assert "<b>Big</b>" in shown.to_pandas()["name"].tolist()
    assert best.to_pandas()["size"].tolist() == [each.size for each in best.clusters]
    spend = profiles.to_pandas().query("column == 'spend'")
    assert spend["mean"].tolist() == [cell.mean for cell in profiles[0].clusters]


def test_one_call_rates_and_shows_the_next(client, dataset):
    first = client.proposal(client.start(dataset, k=3, columns=FEATURES))
    assert "rate_and_next" in first._repr_html_()
    assert client.rate_and_next(first, 2).id != first.id
    assert client.feedback(first.session_id)[0].answer.rating == 2
