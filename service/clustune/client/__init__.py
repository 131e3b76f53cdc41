"""A typed client of the whole API. docs/python.md shows it at work."""

from clustune.client.connection import AccessError, NoServerError
from clustune.client.datasets import DatasetCalls
from clustune.client.evaluations import EvaluationCalls
from clustune.client.handover import HandoverCalls
from clustune.client.orders import OrderCalls
from clustune.client.sharing import SharingCalls
from clustune.progress import JobFailedError

__all__ = ["AccessError", "Client", "JobFailedError", "NoServerError"]


class Client(DatasetCalls, OrderCalls, HandoverCalls, EvaluationCalls, SharingCalls):
    """Calls a Clustune server. Wherever a method takes a dataset, a session or a clustering, it
    takes the object that an earlier call returned, or its id."""
