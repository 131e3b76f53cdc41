"""What every use case is given: settings, database, caches and the way to the workers."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakValueDictionary

from pydantic import BaseModel

from clustune.engine.problem import Problem
from clustune.errors import ConflictError, InvalidInputError
from clustune.ops.runtime.cache import Cache
from clustune.ops.runtime.metrics import Metrics
from clustune.ops.runtime.traffic import Traffic
from clustune.settings import Settings, variable
from clustune.store import access, idempotency, jobs
from clustune.store.database import Connection, Database, Row


class Outbox(Protocol):
    """Both messages are hints, and may be lost: the sweep and the waiters read the database."""

    def send(self, job_id: str, token: int, urgent: bool) -> None:
        """Ask a worker to advance a job."""

    def announce(self, job_id: str) -> None:
        """Wake whoever waits for this job to change."""

    def is_up(self) -> bool: ...


@dataclass(frozen=True)
class Once:
    """Digests of a caller's Idempotency-Key and of the request that carried it."""

    key: str
    request: str


@dataclass
class Transaction:
    db: Connection
    changed: list[Row] = field(default_factory=list)
    """Job rows as this transaction left them. Their messages go out after the commit."""

    def change_job(self, job_id: str, **values: object) -> None:
        self.changed.append(jobs.change(self.db, job_id, **values))


class Service:
    def __init__(self, settings: Settings, database: Database, outbox: Outbox) -> None:
        self.settings = settings
        self.database = database
        self.outbox = outbox
        self.compiled = False
        self.traffic = Traffic()
        # Two caches, so that a stream of small results cannot push out a table in use.
        self.results = Cache(settings.cache_bytes // 8)
        self.inputs = Cache(settings.cache_bytes - self.results.capacity)
        self.twins: WeakValueDictionary[Hashable, Problem] = WeakValueDictionary()
        """For each choice of columns, a problem that has them in memory and can share them."""
        self.metrics = Metrics(database)
        self.metrics.cache_bytes.set_function(lambda: self.inputs.held + self.results.held)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.database.write() as db:
            transaction = Transaction(db)
            yield transaction
        for job in transaction.changed:
            # A leased job is sent on by its worker, when the slice ends.
            if job.status in jobs.DUE and job.lease_until is None:
                self.outbox.send(job.id, job.lease_token, job.urgent)
            self.outbox.announce(job.id)

    def write_once[Model: BaseModel](
        self, once: Once | None, reply: type[Model], effect: Callable[[Transaction], Model]
    ) -> Model:
        """Run `effect` in a transaction that also keeps its reply for a repeat of the request."""
        with self.transaction() as transaction:
            db = transaction.db
            if once is None:
                return effect(transaction)
            while not idempotency.reserve(db, once.key, once.request):
                if (earlier := _earlier_reply(db, once, reply)) is not None:
                    return earlier
            made = effect(transaction)
            idempotency.record(db, once.key, made.model_dump_json(), _subject(db, made))
            return made

    def replay[Model: BaseModel](self, once: Once | None, reply: type[Model]) -> Model | None:
        """The reply to an earlier copy of this request, which spares costly preparation."""
        if once is None:
            return None
        with self.database.read() as db:
            return _earlier_reply(db, once, reply)

    def forget(self, ids: set[str]) -> None:
        """After a delete: free the caches, and let waiters find out."""
        self.inputs.forget(ids)
        self.results.forget(ids)
        for deleted in ids:
            self.outbox.announce(deleted)

    def check_limit(self, what: str, value: float | None, setting: str) -> None:
        if value is not None and value > (limit := self.settings.limits[setting]):
            raise InvalidInputError(
                f"{what} is {value:,}, and this server allows at most {limit:,}. "
                f"Ask for less, or raise {variable(setting)}."
            )


def _subject(db: Connection, reply: BaseModel) -> str | None:
    """The dataset, job or import that a reply is about."""
    its_id = getattr(reply, "session_id", None) or getattr(reply, "id", None)
    found = access.find(db, its_id, None) if isinstance(its_id, str) else None
    return None if found is None else str(found.id)


def _earlier_reply[Model: BaseModel](
    db: Connection, once: Once, reply: type[Model]
) -> Model | None:
    earlier = idempotency.find(db, once.key)
    if earlier is None:
        return None
    if earlier.request != once.request:
        raise InvalidInputError(
            "This Idempotency-Key was used for a different request. Send a new key with each "
            "new request, and the same key only with a retry."
        )
    if earlier.subject is not None and access.find_visible(db, earlier.subject) is None:
        raise ConflictError(
            "This request was carried out before, and what it made has since been deleted. "
            "To make it again, send a new Idempotency-Key."
        )
    return reply.model_validate_json(earlier.reply)
