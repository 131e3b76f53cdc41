"""What a process reports to Prometheus."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from clustune.errors import UnavailableError
from clustune.store import jobs
from clustune.store.database import Database


class _DatabaseCollector(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with self._database.read() as db:
                counts = jobs.counts(db)
        except UnavailableError:
            counts = None
        yield GaugeMetricFamily(
            "clustune_database_up", "Whether the database answers.", value=counts is not None
        )
        family = GaugeMetricFamily(
            "clustune_jobs", "Jobs in the database.", labels=("kind", "status")
        )
        for kind, status, count in counts or ():
            family.add_metric((kind, status), count)
        yield family


class Metrics:
    def __init__(self, database: Database) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_DatabaseCollector(database))
        self.requests = Histogram(
            "clustune_request_seconds",
            "Time to answer a request, waits included.",
            ("method", "route", "status"),
            registry=registry,
        )
        self.slices = Histogram(
            "clustune_slice_seconds",
            "Time from claiming a slice to saving it.",
            ("kind", "outcome"),
            registry=registry,
        )
        self.evaluations = Counter(
            "clustune_evaluations", "Evaluations saved by this process.", registry=registry
        )
        self.open_waits = Gauge(
            "clustune_open_waits", "Requests that are waiting for a change.", registry=registry
        )
        self.cache_bytes = Gauge(
            "clustune_cache_bytes", "Estimated size of the caches.", registry=registry
        )
