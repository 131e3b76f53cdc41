"""Real Postgres, Redis and Clustune, started on free loopback ports and stopped by their pids."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest
import redis

CLUSTUNE = (sys.executable, "-m", "clustune.cli")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(look, seconds=60, pause=0.02):
    """The first true value of `look()`."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, f"still {seen!r} after {seconds} s"
        time.sleep(pause)
    return seen


def program(name):
    """A program's path."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    if found := (str(debian[-1]) if debian else shutil.which(name, path=path)):
        return found
    return lacking(f"{name} is not installed (.ci/run names Debian's packages)")


def lacking(reason):
    """Skips the test, except in CI, where it fails."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def environment(**settings):
    """This process's environment, with no CLUSTUNE_* variables but those for `settings`."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("CLUSTUNE_")}
    given = {name: value for name, value in settings.items() if value is not None}
    return others | {f"CLUSTUNE_{name.upper()}": str(value) for name, value in given.items()}


def run_clustune(*arguments, **settings):
    """Run a command to its end."""
    return subprocess.run(
        [*CLUSTUNE, *arguments],
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=120,
    )


class Process:
    """A program that can be stopped and started again. As a context manager it cleans up."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, **options):
        self.command, self.options = command, options
        self.folder = Path(tempfile.mkdtemp(prefix="clustune-test-"))
        self.process = None

    def is_ready(self):
        raise NotImplementedError

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, cwd=self.folder, **self.options
            )
        eventually(lambda: self.process.poll() is not None or self.is_ready())
        assert self.process.poll() is None, self.log
        return self

    def send(self, number):
        self.process.send_signal(number)

    def stop(self, number=None):
        """Returns the exit status."""
        self.send(number or self.stop_signal)
        self.send(signal.SIGCONT)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if self.process is not None:
            self.stop()
        shutil.rmtree(self.folder)


class Postgres(Process):
    stop_signal = signal.SIGINT  # A fast shutdown, which does not wait for clients.

    def __init__(self, durable=False):
        self.port = free_port()
        initdb = program("initdb")
        # Postgres refuses to run as root.
        self.user = {"user": "nobody"} if os.geteuid() == 0 else {}
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        options += "" if durable else " -c fsync=off"
        super().__init__([program("postgres"), *options.split()], **self.user)
        if self.user:
            shutil.chown(self.folder, "nobody")
        setup = "-D data -U postgres -A trust -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [initdb, *setup.split()], cwd=self.folder, check=True, capture_output=True, **self.user
        )

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


class Redis(Process):
    def __init__(self):
        self.port = free_port()
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        super().__init__([program("redis-server"), *options])
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def is_ready(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False


class Server(Process):
    """`clustune serve`, with settings as keywords. Its data folder is its own unless given."""

    def __init__(self, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [*CLUSTUNE, "serve", "--port", str(self.port)]
        super().__init__(command, env=environment(**{"data_dir": "data"} | settings))

    def is_ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return httpx.get(f"{self.url}/healthz", timeout=60, trust_env=False).is_success
        return False


class Worker(Process):
    """`clustune worker`, with settings as keywords."""

    def __init__(self, **settings):
        super().__init__([*CLUSTUNE, "worker"], env=environment(**{"data_dir": "data"} | settings))

    def is_ready(self):
        return "worker started" in self.log


@contextmanager
def server_thread(settings):
    """A real server in this process, which is much quicker to start. It has `.url` and `.app`."""
    from clustune import app

    server = app.Server(settings.model_copy(update={"port": 0}))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    eventually(lambda: server.started or not thread.is_alive())
    try:
        yield server
    finally:
        server.should_exit = True
        thread.join(30)
