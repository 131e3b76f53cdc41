"""Removes what is no longer needed."""

from clustune.ops import versions
from clustune.ops.service import Service
from clustune.store import idempotency


def tidy(service: Service) -> None:
    with service.database.write() as db:
        idempotency.expire(db, service.settings.idempotency_hours * 3600)
    versions.remove_abandoned(service)
