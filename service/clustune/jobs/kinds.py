"""Each kind of job, with the function that advances it by a slice."""

from clustune.ops.heldout import trials
from clustune.ops.sessions import search
from clustune.ops.slices.leases import Advance

KINDS: dict[str, Advance] = {
    search.KIND: search.advance,
    trials.EVALUATION: trials.advance,
    trials.VERDICT: trials.advance,
}
