import os

from clustune.ops.runtime.startup import migrate_database
from clustune.settings import Settings
from tests.calls import Api, refused
from tests.servers import Server


def test_an_sqlite_file_that_cannot_be_written_is_not_ready(tmp_path):
    migrate_database(Settings(data_dir=tmp_path))
    (tmp_path / "clustune.db").chmod(0o400)
    server = Server(data_dir=tmp_path)
    if os.geteuid() == 0:  # Root could write to it all the same.
        server.command[:0] = ["setpriv", "--bounding-set=-dac_override"]
    with server, Api(server.url) as api:
        assert "read-only" in refused(api.get("/readyz"), 503)
        assert "read-only" in refused(api.post("/datasets/demo"), 503)
