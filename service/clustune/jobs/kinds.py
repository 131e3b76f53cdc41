"""Each kind of job, with the function that advances it by a slice."""

from clustune.ops import search, trials
from clustune.ops.leases import Advance

KINDS: dict[str, Advance] = {
    search.KIND: search.advance,
    trials.EVALUATION: trials.advance,
    trials.VERDICT: trials.advance,
}
