"""Removes what is no longer needed."""

from clustune.ops.datasets import storage
from clustune.ops.reuse.scrubbing import scrub_copies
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
    # Whatever a delete left undone because its server died.
    if storage.remove_abandoned(service) | scrub_copies(service):
        erase_traces(service)


def erase_traces(service: Service) -> None:
    """After a delete: remove the values that copies, kept replies and unused pages still hold."""
    scrub_copies(service)
    with service.database.write() as db:
        idempotency.erase_replies_about_deleted(db)
    service.database.compact()
