from tests.calls import customers


def test_each_segment_shows_its_rate_or_mean(cli, as_json, client):
    rows = [row | {"left": int(row["age"] > 62)} for row in customers()]
    start = f"start {client.upload(rows).id} --label left -k 3 --budget 20 --wait"
    overall = sum(row["left"] for row in rows) / len(rows)

    session = as_json(start)["id"]
    shown, outcome = cli(f"show {session}").out, client.clustering(session).outcome
    assert "left is 1" in shown
    for segment in outcome.clusters:
        assert "{:.1%} to {:.1%}".format(*segment.interval) in shown
    assert f"Held-out AUC {client.verdict(session).result.auc:.3f}" in cli(f"verdict {session}").out

    shown = cli("show", as_json(f"{start} --label-kind number")["id"]).out
    assert "Mean left" in shown
    assert shown.split()[-2:] == ["all", f"{overall:.4g}"]
