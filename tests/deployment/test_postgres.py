"""Postgres as operators set it up: pooled, shared with other programs, or short of rights."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
import pytest

from clustune.errors import ClustuneError
from clustune.ops.runtime.startup import migrate_database, open_database
from clustune.settings import Settings
from tests.calls import ok, refused
from tests.servers import Process, free_port, program


def execute(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.fixture
def url(postgres):
    yield (made := postgres.new_database())
    postgres.drop_database(made)


@pytest.fixture
def role(url):
    """The name of one with no rights."""
    execute(url, f"CREATE ROLE {(name := f'role_{secrets.token_hex(4)}')} LOGIN")
    return name


def as_role(url, role):
    return url.replace("postgres@", f"{role}@")


def refusal(url):
    with pytest.raises(ClustuneError) as raised:
        migrate_database(Settings(database_url=url))
    return str(raised.value)


class PgBouncer(Process):
    def __init__(self, postgres, database):
        port, user = free_port(), {"user": "nobody"} if os.geteuid() == 0 else {}
        self.url = f"postgresql://postgres@127.0.0.1:{port}/{database}"
        super().__init__([program("pgbouncer"), "pgbouncer.ini"], **user)
        self.folder.chmod(0o755)
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
        )

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


def test_everything_works_through_pgbouncer_in_transaction_mode(postgres, url, serve):
    with PgBouncer(postgres, url.rpartition("/")[2]) as pooler:
        settings = Settings(database_url=pooler.url)
        assert migrate_database(settings)
        api = serve(settings)
        dataset_id = api.upload()
        with ThreadPoolExecutor(6) as pool:
            first, *others = pool.map(lambda _: api.outcome(api.search(dataset_id)["id"]), range(6))
        assert all(other == first for other in others)
        ok(api.delete(f"/datasets/{dataset_id}?force=true"), 204)


def test_a_direct_connection_still_prepares_its_statements(url):
    migrate_database(settings := Settings(database_url=url))
    database = open_database(settings)
    with database.read() as db:
        assert db.connection.driver_connection.prepare_threshold is not None
    database.close()


@pytest.mark.parametrize("revoked", ["CREATE", "ALL"])
def test_migrating_without_rights_says_which_to_grant(url, role, revoked):
    execute(url, f"REVOKE {revoked} ON SCHEMA public FROM PUBLIC")
    assert "USAGE and CREATE on the schema" in refusal(as_role(url, role))
    execute(url, f"GRANT USAGE, CREATE ON SCHEMA public TO {role}")
    assert migrate_database(Settings(database_url=as_role(url, role)))


@pytest.mark.parametrize("revision", ["0001", "000a", "9f3c1a", None])
def test_another_program_s_tables_are_named_and_a_schema_keeps_the_two_apart(url, revision, serve):
    if revision is None:
        execute(url, "CREATE TABLE sessions (id int)")
    else:
        execute(url, f"CREATE TABLE alembic_version AS SELECT '{revision}' AS version_num")
    said, option = refusal(url), "?options=-csearch_path%3DSCHEMA"
    assert "another program's tables" in said
    assert option in said
    execute(url, "CREATE SCHEMA own")
    apart = Settings(database_url=url + option.replace("SCHEMA", "own"))
    assert migrate_database(apart)
    serve(apart).upload()


def test_a_latin1_database_is_refused_with_a_command_that_works(postgres):
    execute(postgres.url(), "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    said = refusal(postgres.url("latin"))
    assert "LATIN1" in said
    execute(postgres.url(), said.split("`")[1].replace("NAME", "remade"))
    assert migrate_database(Settings(database_url=postgres.url("remade")))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("REVOKE INSERT ON ALL TABLES IN SCHEMA public FROM {}", "lacks rights"),
        ("ALTER ROLE {} SET default_transaction_read_only = on", "read-only"),
    ],
)
def test_a_database_that_cannot_be_written_is_not_ready(url, role, serve, change, cause):
    migrate_database(Settings(database_url=url))
    execute(url, f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}", change.format(role))
    api = serve(Settings(database_url=as_role(url, role)))
    assert cause in refused(api.get("/readyz"), 503)
    assert cause in refused(api.post("/datasets/demo"), 503)
    assert api.read("/datasets")["total"] == 0
