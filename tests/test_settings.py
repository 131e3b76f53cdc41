import re
from pathlib import Path

import pytest

from clustune.errors import InvalidInputError
from clustune.settings import Settings, variable

PAGE = (Path(__file__).parents[1] / "docs" / "settings.md").read_text()


def test_every_setting_is_documented_with_its_default():
    documented = dict(re.findall(r"^\| `(CLUSTUNE_\w+)` \| ([^|]+) \|", PAGE, re.MULTILINE))
    for name, field in Settings.model_fields.items():
        shown = documented[variable(name)]
        if isinstance(field.default, int | float | str):
            assert shown.replace(",", "") == str(field.default), name


def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch):
    monkeypatch.setenv("CLUSTUNE_REDIS_URL", "http://user:hidden@host")
    with pytest.raises(InvalidInputError, match=r"CLUSTUNE_REDIS_URL.*redis://") as raised:
        Settings.load()
    assert "hidden" not in str(raised.value)


def test_options_win_over_the_environment_and_empty_means_unset(monkeypatch):
    monkeypatch.setenv("CLUSTUNE_PORT", "1")
    monkeypatch.setenv("CLUSTUNE_DATABASE_URL", "")
    monkeypatch.setenv("CLUSTUNE_ALLOWED_HOSTS", "One.test, two.test")
    assert (Settings.load(port=2).port, Settings.load(port=None).port) == (2, 1)
    assert Settings.load().database_url is None
    assert Settings.load().allowed_hosts == ("one.test", "two.test")
