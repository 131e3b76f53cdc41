import json
import subprocess
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from clustune.ops.runtime.startup import migrate_database
from clustune.settings import Settings
from tests.releases.keep import HERE
from tests.servers import program


@pytest.fixture(params=sorted(HERE.glob("*.zip")), ids=lambda archive: archive.stem)
def archive(request):
    return request.param


@pytest.fixture
def restored(request, archive, tmp_path):
    """The settings of an archive's database, restored and migrated as the docs say."""
    with ZipFile(archive) as kept:
        kept.extractall(tmp_path)
    url = None
    if (dump := tmp_path / "clustune.dump").exists():
        postgres = request.getfixturevalue("postgres")
        url = postgres.new_database()
        subprocess.run([program("pg_restore"), "--no-owner", "--dbname", url, dump], check=True)
    settings = Settings(data_dir=tmp_path, database_url=url)
    migrate_database(settings)
    yield settings
    if url is not None:
        postgres.drop_database(url)


@pytest.fixture
def old(restored, tmp_path, serve):
    kept = json.loads((tmp_path / "answers.json").read_text())
    api = serve(restored)
    if "token" in kept:
        api.headers["Authorization"] = f"Bearer {kept['token']}"
    file = (tmp_path / "session.json").read_bytes()
    return SimpleNamespace(api=api, settings=restored, file=file, **kept)
