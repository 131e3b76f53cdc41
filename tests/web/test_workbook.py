"""The page's workbook, as LibreOffice reads it."""

import subprocess

from tests.calls import customers, ok
from tests.servers import program
from tests.web.analyst import csv_rows


def test_libreoffice_opens_the_workbook_with_numbers_dates_and_text_as_such(analyst, api, tmp_path):
    rows = [
        row | {"joined": f"2024-03-{1 + at % 28:02}", "zip": f"0{1000 + at % 9}", "note": "=1+1"}
        for at, row in enumerate(customers())
    ]
    session = api.search(api.upload(rows))
    best = session["best"]["id"]
    ok(api.patch(f"/clusterings/{best}/clusters/0", json={"name": "=Größe & <b>"}))
    analyst.open(f"/sessions/{session['id']}/result")
    analyst.download("Download", "Rows with their clusters (Excel)").copy(tmp_path / "rows.xlsx")

    quoting_all_text = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true"
    own_profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), own_profile, "--convert-to", quoting_all_text, "rows.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    opened = csv_rows(tmp_path / "rows.csv")
    assert [int(row["cluster"]) for row in opened] == api.assignments(best)
    assert [float(row["spend"]) for row in opened] == [row["spend"] for row in rows]
    assert "=Größe & <b>" in {row["cluster_name"] for row in opened}
    first = (tmp_path / "rows.csv").read_text().splitlines()[1]
    assert first.startswith(f"{rows[0]['spend']},")
    assert ',2024-03-01,"01000","=1+1",' in first
