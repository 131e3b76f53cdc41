import pandas as pd


def test_predict_prints_its_notes_aside_from_a_server_and_from_a_model(cli):
    cli("upload table.csv --name noted")
    cli("start noted --label segment --budget 20 --name noted --wait")
    cli("export noted --what model -o model.json")
    table = pd.read_csv("table.csv")
    table.assign(spend=3 * table.spend).to_csv("moved.csv", index=False)
    for source in ("noted", "model.json"):
        assert "Note" not in cli(f"predict {source} table.csv").err
        printed = cli(f"predict {source} moved.csv")
        assert "Note: 'spend' has shifted" in printed.err
        assert "shifted" not in printed.out
