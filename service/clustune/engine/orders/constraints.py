"""What the orders in force ask of every clustering."""

from dataclasses import dataclass, field
from math import ceil

from clustune.engine.base.arrays import Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.options import OrderSubject
from clustune.engine.orders.drafts import Draft
from clustune.engine.orders.locks import Locks

AT_SET_UP = -1
"""In place of an order's place in the log."""


@dataclass(frozen=True, eq=False)
class Constraints:
    allowed: Mask
    """The features that may have weight."""
    k: int | None
    """The number of clusters, unless it is left to the clusterer or to the answers."""
    min_share: float = 0.0
    matters: tuple[str, ...] = ()
    locks: Locks = field(default_factory=Locks)

    witness: Draft | None = None
    """A clustering that meets them all, for when nothing near a wanted one does."""
    named: tuple[str, ...] = ()
    """The columns last said to matter, whether or not that still binds."""
    asked_k: int | None = None
    """The last k that was asked for outright. Edits change `k`, but not what is looked for."""
    edited: Clustering | None = None
    """What the last answer made, if it was an edit."""
    orders: frozendict[tuple[OrderSubject, str], tuple[int, str]] = frozendict()
    """Those in force, by what they are about: each one's place in the log, and its words."""
    unmet: frozendict[int, str] = frozendict()
    """By place in the log, why an order no longer holds, as on a table that has changed."""

    @property
    def reshapes(self) -> bool:
        """Whether a clustering on the allowed columns may still have to be changed."""
        return bool(self.locks or self.matters or self.min_share or ("k", "") in self.orders)

    @property
    def binds(self) -> bool:
        return self.reshapes or not self.allowed.all()

    def fewest(self, rows: int) -> int:
        """In any cluster."""
        return max(ceil(self.min_share * rows - 1e-9), 1)
