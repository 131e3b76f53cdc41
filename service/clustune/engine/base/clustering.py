"""A clustering of a whole table, as it is shown, stored and applied to new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.packing import pack, unpack


@dataclass(frozen=True, eq=False)
class Clustering:
    """`assignments` index `centres`; `ids` gives the id under which users know each centre.

    Ids are apart from positions because ties go to the first centre: reordering the centres to
    keep ids steady would move tied rows.
    """

    weights: Floats
    centres: Floats32
    assignments: Ints
    ids: Ints
    reward: float

    @property
    def k(self) -> int:
        return len(self.centres)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignments, minlength=self.k).astype(np.int32)

    def pack(self) -> bytes:
        narrow = self.assignments.astype(np.min_scalar_type(self.k))
        return pack(vars(self) | {"assignments": narrow})

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        saved = unpack(packed)
        assignments = saved["assignments"].astype(np.int32)
        return cls(
            saved["weights"], saved["centres"], assignments, saved["ids"], float(saved["reward"])
        )
