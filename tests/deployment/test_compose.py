"""docker-compose.yml and the Dockerfile, as far as they can be tried without a Docker engine."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import yaml
from psycopg import sql

from tests.calls import Api, ok, refused
from tests.servers import Postgres, Process, environment, free_port, program

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
PASSWORD = "p@ss/w:rd #1"


def configuration(folder, env_file):
    (folder / ".env").write_text(env_file)
    command = [program("docker-compose"), "--env-file", folder / ".env", "config"]
    variables = {"PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    validated = configuration(tmp_path_factory.mktemp("env"), f"POSTGRES_PASSWORD='{PASSWORD}'")
    assert validated.returncode == 0, validated.stderr
    return yaml.safe_load(validated.stdout)["services"]


def instructions(name):
    return [shlex.split(words) for words in re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)]


def test_there_is_no_built_in_password(tmp_path):
    without = configuration(tmp_path, "")
    assert without.returncode != 0
    assert "POSTGRES_PASSWORD" in without.stderr


def test_only_the_api_is_published_and_only_on_loopback(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    [port] = services["api"]["ports"]
    assert "127.0.0.1" in str(port)


def test_the_data_is_in_a_volume_and_workers_share_no_disk(services):
    assert [name for name, service in services.items() if "volumes" in service] == ["postgres"]


def test_the_image_gets_what_the_package_is_built_from_and_does_not_run_as_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    sources = [project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]
    copied = {path for words in instructions("COPY") if "--" not in words[0] for path in words[:-1]}
    assert {Path(source).parts[0] for source in sources} <= copied
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert int(instructions("USER")[-1][0]) > 0


class Container(Process):
    """A service's own command, environment and health check. Only the addresses differ: every
    host is 127.0.0.1, and `ports` says which free port stands for each of the file's."""

    def __init__(self, service, ports):
        def here(text):
            text = re.sub(r"\b(postgres|redis)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
            return re.sub(r"\b\d{4}\b", lambda port: str(ports[port[0]]), text)

        image = dict(pair.split("=") for words in instructions("ENV") for pair in words)
        given = {"CLUSTUNE_HOST": image["CLUSTUNE_HOST"]} | service.get("environment", {})
        folders = [Path(sys.executable).parent, Path(program("pg_isready")).parent]
        variables = environment() | {name: here(value) for name, value in given.items()}
        variables["PATH"] = os.pathsep.join([*map(str, folders), variables["PATH"]])
        self.check = [here(word) for word in service.get("healthcheck", {}).get("test", [])[1:]]
        super().__init__([here(word) for word in service.get("command", [])], env=variables)

    def execute(self, *command):
        return subprocess.run(command, **self.options, capture_output=True, text=True, timeout=120)

    def is_ready(self):
        return self.execute(*self.check).returncode == 0


def prepare_as_the_image_does(postgres, given):
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        user, database = (sql.Identifier(given[name]) for name in ("POSTGRES_USER", "POSTGRES_DB"))
        role = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(user, given["POSTGRES_PASSWORD"])
        connection.execute(role)
        connection.execute(sql.SQL("CREATE DATABASE {} OWNER {}").format(database, user))


def test_the_commands_and_health_checks_make_a_working_deployment(services):
    postgres = Postgres()
    rules = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
    (postgres.folder / "data" / "pg_hba.conf").write_text(rules)
    ports = {"5432": postgres.port, "6379": free_port(), "8000": free_port()}
    with ExitStack() as stack:

        def container(name):
            return stack.push(Container(services[name], ports | {"9100": free_port()}))

        stack.enter_context(postgres)
        prepare_as_the_image_does(postgres, services["postgres"]["environment"])
        database, redis, migrate, server = map(container, ("postgres", "redis", "migrate", "api"))
        workers = [
            container("worker") for _ in range(int(services["worker"]["deploy"]["replicas"]))
        ]
        assert database.is_ready()
        assert not any(each.is_ready() for each in (redis, server, workers[0]))

        redis.command += ["--bind", "127.0.0.1"]
        redis.start()
        migrated = migrate.execute(*migrate.command)
        assert migrated.returncode == 0, migrated.stderr
        for each in (server, *workers):
            each.start()

        token = server.execute("clustune", "token", "create", "analyst").stdout.strip()
        url = f"http://127.0.0.1:{ports['8000']}"
        with Api(url) as stranger, Api(url, token) as api:
            refused(stranger.get("/datasets"), 401)
            search = api.search(api.upload())
            assert search["evaluations"] == search["budget"]
            said = api.say(search["id"], clustering_id=search["best"]["id"], rating=5)
            assert ok(said, 201)["analyst"] == "analyst"

        postgres.stop()
        assert not any(each.is_ready() for each in (database, server, workers[0]))
        assert [each.stop() for each in (server, *workers)] == [0, 0, 0]
