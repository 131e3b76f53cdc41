"""Removes what is no longer needed."""

from clustune.ops.datasets import storage
from clustune.ops.runtime.service import Service
from clustune.store import idempotency

_IDLE_SECONDS = 120


def drop_idle_searches(service: Service) -> None:
    """Nothing else tells a worker that a search was left, or deleted, or finished by another."""
    for kind in ("run", "trials"):
        service.inputs.expire(kind, _IDLE_SECONDS)


def tidy(service: Service) -> None:
    with service.database.write() as db:
        idempotency.expire(db, service.settings.idempotency_hours * 3600)
    storage.remove_abandoned(service)
