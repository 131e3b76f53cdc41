import sqlite3
import stat

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from clustune.errors import InvalidInputError, SchemaVersionError, UnavailableError
from clustune.ops.runtime.startup import migrate_database, open_database
from clustune.settings import Settings
from clustune.store import idempotency, migrate
from clustune.store.database import Database, locate
from clustune.store.schema import metadata


def test_head_is_the_last_migration():
    assert ScriptDirectory(migrate.MIGRATIONS).get_current_head() == migrate.HEAD


def test_the_migrations_make_the_schema(settings, store):
    with store.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []
    assert not migrate_database(settings)


def test_a_newer_schema_stops_start_up(settings, store):
    with store.write() as db:
        db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    for start in (open_database, migrate_database):
        with pytest.raises(SchemaVersionError, match="Upgrade Clustune"):
            start(settings)


def test_a_shared_database_is_migrated_only_on_request(postgres):
    with pytest.raises(SchemaVersionError, match="clustune migrate"):
        open_database(Settings(database_url=postgres.new_database()))


def test_the_embedded_database_makes_itself_and_is_private(tmp_path):
    open_database(Settings(data_dir=tmp_path / "new")).close()
    assert stat.S_IMODE((tmp_path / "new" / "clustune.db").stat().st_mode) == 0o600


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (file := tmp_path / "clustune.db").write_text("Something else entirely. " * 100)
    with pytest.raises(UnavailableError, match=r"clustune\.db: file is not a database"):
        open_database(Settings(data_dir=tmp_path))
    assert file.read_text().startswith("Something")


@pytest.mark.parametrize("url", ["mysql://host/name", "sqlite://", "nonsense"])
def test_other_databases_are_refused(url):
    with pytest.raises(InvalidInputError, match="postgresql://"):
        open_database(Settings(database_url=url))


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InvalidInputError, match=r"needs 3\.35 or newer"):
        open_database(Settings(data_dir=tmp_path))


def test_replies_that_0_1_0_kept_are_erased_with_their_dataset(tmp_path):
    database = Database(locate(None, tmp_path), 2)
    with database.write() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(migrate.MIGRATIONS))
        command.upgrade(config, "0001")
        db.execute(sa.text("INSERT INTO datasets VALUES ('live', 'Live', 1, 0)"))
        for name in ("live", "deleted"):
            kept = sa.text("INSERT INTO idempotency_keys VALUES (:name, '', :reply, 0)")
            db.execute(kept, {"name": name, "reply": f'{{"id": "{name}"}}'})
    migrate.upgrade(database)
    with database.write() as db:
        idempotency.erase_replies_about_deleted(db)
        replies = [idempotency.find(db, name).reply for name in ("live", "deleted")]
    database.close()
    assert replies == ['{"id": "live"}', None]
