import pytest

from clustune.settings import Settings
from tests.calls import Api
from tests.faults.rig import Rig
from tests.faults.team import Team
from tests.faults.work import Work
from tests.servers import server_thread


@pytest.fixture(scope="session")
def calm(tmp_path_factory):
    """The result of the work on SQLite, at default settings, with nothing going wrong."""
    settings = Settings(data_dir=tmp_path_factory.mktemp("calm"))
    with server_thread(settings) as server, Api(server.url) as api:
        return Work(api).finish()


@pytest.fixture(scope="package")
def _team(tmp_path_factory):
    with Team(Rig(tmp_path_factory.mktemp("rig"))) as team:
        yield team.open()


@pytest.fixture
def team(_team):
    _team.repair()
    yield _team
    for process in (_team.server, *_team.workers):
        assert "Traceback" not in process.log, process.log
