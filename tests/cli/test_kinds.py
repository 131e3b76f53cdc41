import json
from pathlib import Path

import pytest

from clustune.errors import AmbiguousInputError
from tests.api.test_datasets import MOSTLY_WORDS


@pytest.mark.parametrize("command", ["upload rows.json", "start {} -k 2"])
def test_a_kind_that_loses_values_needs_its_flag(cli, client, command):
    Path("rows.json").write_text(json.dumps(MOSTLY_WORDS))
    words = f"{command.format(client.upload(MOSTLY_WORDS).id)} --kind x=number"
    message = cli(words, status=1).err
    assert "lose 133 of its 200 values" in message
    assert message.endswith("Here: --accept-loss\n")
    assert cli(f"{words} --accept-loss").out


def test_the_client_can_accept_the_loss(client):
    dataset, columns = client.upload(MOSTLY_WORDS), {"x": {"kind": "number"}}
    with pytest.raises(AmbiguousInputError, match="lose 133"):
        client.change_dataset(dataset, columns=columns)
    changed = client.change_dataset(dataset, columns=columns, accept_loss=True)
    assert changed.columns[0].missing == 133
