import io
import json
import shlex
from dataclasses import dataclass

import pandas as pd
import pytest

from clustune.cli import run
from tests.calls import customers
from tests.client.conftest import client, dataset, session, url, vacant_url

__all__ = ["client", "dataset", "session", "url", "vacant_url"]


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(url, tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in a folder with table.csv. It must end with `status`."""
    monkeypatch.setenv("CLUSTUNE_URL", url)
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(customers()).to_csv("table.csv", index=False)

    def command(words, *more, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode()), "utf-8"))
        capsys.readouterr()
        ran = Ran(run([*shlex.split(words), *map(str, more)]), *capsys.readouterr())
        assert ran.status == status, ran.err
        return ran

    return command


@pytest.fixture
def as_json(cli):
    return lambda *words, **options: json.loads(cli(*words, "--json", **options).out)
