"""Puts the layers together as the two kinds of process: the server and the worker."""

import gc
import logging
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from types import FrameType

import prometheus_client
import uvicorn
from fastapi import FastAPI

from clustune.api.application import create_api
from clustune.api.guard import is_loopback
from clustune.engine.base.threads import set_threads
from clustune.errors import InvalidInputError
from clustune.jobs.compiling import Compiler
from clustune.jobs.kinds import KINDS
from clustune.jobs.queue import Queue
from clustune.jobs.worker import Worker
from clustune.ops.runtime import tokens
from clustune.ops.runtime.service import Service
from clustune.ops.runtime.startup import open_database
from clustune.settings import Settings
lazy from clustune.jobs.redis_queue import RedisQueue

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def connect(settings: Settings) -> tuple[Service, Queue]:
    queue = Queue() if settings.redis_url is None else RedisQueue(settings.redis_url)
    return Service(settings, open_database(settings), queue), queue


@contextmanager
def _running(service: Service, queue: Queue, *, with_worker: bool) -> Iterator[None]:
    set_threads(service.settings.threads)
    compiler = Compiler(service)
    compiler.start()
    worker = Worker(service, queue, KINDS)
    if with_worker:
        worker.start()
    try:
        yield
    finally:
        compiler.stop()
        worker.stop()
        queue.close()
        service.database.close()


def create_app(settings: Settings | None = None) -> FastAPI:
    """The API and the page, with a worker inside unless Redis is set."""
    service, queue = connect(settings or Settings.load())

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        queue.listen(app.state.waiters.wake)
        with _running(service, queue, with_worker=service.settings.redis_url is None):
            yield

    return create_api(service, lifespan)


class Server(uvicorn.Server):
    """Binds at once, so that `url` is known even for port 0."""

    def __init__(self, settings: Settings) -> None:
        self.app = create_app(settings)
        config = uvicorn.Config(
            self.app,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=10,
        )
        super().__init__(config)
        host, port = settings.host, settings.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise InvalidInputError(
                f"Cannot listen on {host} port {port}: {error.strerror}. "
                "Choose another with --host or --port."
            ) from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        super().run(sockets or [self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.app.state.waiters.close()
        await super().shutdown(sockets)


def _tune_interpreter() -> None:
    # A request gives up the GIL at every query, and by default waits 5 ms each time to get it
    # back from a search.
    sys.setswitchinterval(0.0002)
    # A full collection walks every search's Q-values with all requests stopped, and finds little.
    gc.set_threshold(*gc.get_threshold()[:2], 2_000)


def serve(settings: Settings) -> None:
    server = Server(settings)
    _tune_interpreter()
    if not is_loopback(settings.host) and not tokens.every(server.app.state.service.database):
        log.warning("every request will be refused until you run `clustune token create NAME`")
    # uvicorn raises the signal again once it has stopped; this turns that into a clean exit.
    for stop in _STOP_SIGNALS:
        signal.signal(stop, server.handle_exit)
    print(f"Clustune is at {server.url}", flush=True)
    server.run()


def work(settings: Settings) -> None:
    if settings.redis_url is None:
        raise InvalidInputError(
            "A separate worker needs CLUSTUNE_REDIS_URL. Without it, `clustune serve` runs "
            "a worker itself."
        )
    service, queue = connect(settings)
    _tune_interpreter()
    stopping = threading.Event()

    def stop(_: int, __: FrameType | None) -> None:
        stopping.set()

    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, stop)
    if (port := settings.worker_metrics_port) is not None:
        prometheus_client.start_http_server(port, settings.host, service.metrics.registry)
    with _running(service, queue, with_worker=True):
        log.info("worker started", extra={"concurrency": settings.concurrency})
        # With a timeout, since a signal that lands on another thread does not end the wait.
        while not stopping.wait(0.2):
            pass
    log.info("worker stopped")
