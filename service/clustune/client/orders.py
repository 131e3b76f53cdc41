"""Calls that give orders, which every later proposal and the result obey. See docs/orders.md.

An order on a cluster takes the clustering that has it. A session stands for its best one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from clustune.client.clusterings import ClusteringCalls
from clustune.client.connection import Ref, route
from clustune.client.feedback import FeedbackCalls
from clustune.engine.base.options import Condition
from clustune.schemas.clusterings import ClusteringEntry
from clustune.schemas.feedback import Feedback, Orders
from clustune.schemas.sessions import Session


class OrderCalls(FeedbackCalls, ClusteringCalls):
    def keep(self, clustering: Ref, cluster: int) -> Feedback:
        """From now on that cluster has exactly its rows."""
        return self._edit(clustering, "cluster", remark="keep", cluster=cluster)

    def merge(self, clustering: Ref, cluster: int, other: int) -> Feedback:
        """The next proposal is this clustering with the two as one, under the first one's id."""
        return self._edit(clustering, "cluster", remark="merge", cluster=cluster, other=other)

    def split(
        self,
        clustering: Ref,
        cluster: int,
        by: str | Sequence[str] | None = None,
        *,
        into: int | None = None,
        at: float | str | None = None,
    ) -> Feedback:
        """The next proposal is this clustering with that cluster in parts: `into` so many, `by`
        these columns, or `at` a threshold of one column."""
        how = {"by": [by] if isinstance(by, str) else by, "into": into, "at": at}
        return self._edit(clustering, "cluster", remark="split", cluster=cluster, **how)

    def set_apart(self, clustering: Ref, *conditions: Condition | Mapping[str, Any]) -> Feedback:
        """The rows that meet all conditions, such as `{"column": "tenure", "under": 3}`, become a
        cluster of their own."""
        return self._edit(clustering, "rule", conditions=conditions)

    def release(self, clustering: Ref, cluster: int) -> Feedback:
        """End the orders that hold that cluster."""
        return self._edit(clustering, "cluster", remark="release", cluster=cluster)

    def matters(self, session: Ref, column: str) -> Feedback:
        """From now on that column moves rows."""
        return self.answer(session, "column", column=column, remark="matters")

    def ignore(self, session: Ref, column: str) -> Feedback:
        """Leave that column out."""
        return self.answer(session, "column", column=column, remark="ignore")

    def release_column(self, session: Ref, column: str) -> Feedback:
        return self.answer(session, "column", column=column, remark="release")

    def resize(
        self, session: Ref, k: int | None = None, min_share: float | None = None
    ) -> Feedback:
        """Another number of clusters, or a least share of the rows in each. The answers stay."""
        return self.answer(session, "sizes", k=k, min_share=min_share)

    def orders(self, session: Ref) -> Orders:
        """Those in force."""
        return self._get(Orders, route("/sessions/{}/orders", session))

    def pin(self, clustering: Ref) -> Session:
        """Make it its session's result."""
        entry = self._entry(clustering)
        path = route("/sessions/{}/result", entry.session_id)
        return self._write(Session, path, {"clustering_id": entry.id}, "PUT")

    def unpin(self, session: Ref) -> Session:
        return self._parse(Session, self._send("DELETE", route("/sessions/{}/result", session), {}))

    def _edit(self, clustering: Ref, kind: str, **fields: Any) -> Feedback:
        entry = self._entry(clustering)
        return self.answer(entry.session_id, kind, clustering_id=entry.id, **fields)

    def _entry(self, clustering: Ref) -> ClusteringEntry:
        if isinstance(clustering, ClusteringEntry):
            return clustering
        return self.clustering(clustering)
