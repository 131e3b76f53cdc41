"""Ways to choose the next moves. All run in the one loop of `search.py`."""

from collections.abc import Callable

from clustune.engine.base.options import Options, StrategyName
from clustune.engine.search.loop import Strategy
from clustune.engine.search.strategies.adaptive import Adaptive
from clustune.engine.search.strategies.paper import Paper
from clustune.engine.search.strategies.rivals import Density, HillClimbing

_STRATEGIES: dict[StrategyName, Callable[[int | None], Strategy]] = {
    "adaptive": Adaptive,
    "paper": Paper,
    "hill_climbing": HillClimbing,
    "density": Density,
}


def strategy_for(options: Options) -> Strategy:
    return _STRATEGIES[options.strategy](options.beam_width)
