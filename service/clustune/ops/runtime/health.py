"""Whether this process can do its job."""

from clustune.ops.runtime.service import Service
from clustune.schemas.server import Readiness
from clustune.store import idempotency, migrate


def readiness(service: Service) -> Readiness:
    migrate.check(service.database)
    with service.database.write(flush=False) as db:
        idempotency.probe(db)
    return Readiness(queue="ok" if service.outbox.is_up() else "down", compiled=service.compiled)
