import numpy as np
import pytest

from clustune.engine.search.qlearning import QTable
from tests.engine import naive


def learned(rewards, transitions, sweeps, discount=0.9):
    q = QTable(discount)
    q.rewards.update(rewards)
    for state, action, reached in transitions:
        q.count((state, action), reached)
        q.back_up((state, action))
    q.sweep(sweeps)
    return q


def test_a_late_reward_reaches_the_start_of_a_chain_only_by_sweeping():
    rewards, chain = {1: 0, 2: 0, 3: 0, 4: 1}, [(1, 0, 2), (2, 0, 3), (3, 0, 4)]
    for sweeps, expected in ((0, [0, 0, 1]), (1, [0, 0.5, 1]), (2, [0.25, 0.5, 1])):
        q = learned(rewards, chain, sweeps, discount=0.5)
        assert [q.values[state][0] for state in (1, 2, 3)] == expected


def test_the_largest_change_is_swept_first():
    rewards = {1: 0, 2: 0, 3: 0.2, 11: 0, 12: 0, 13: 0.9}
    q = learned(rewards, [(1, 0, 2), (11, 0, 12), (2, 0, 3), (12, 0, 13)], sweeps=1)
    assert q.values[1][0] == 0
    assert q.values[11][0] == pytest.approx(0.81)


@pytest.mark.parametrize("seed", range(10))
def test_sweeping_agrees_with_value_iteration(seed):
    """Random problems with cycles, and with pairs that have several outcomes."""
    rng = np.random.default_rng(seed)
    rewards = dict(enumerate(rng.random(8).tolist()))
    transitions = list(map(tuple, rng.integers([8, 2, 8], size=(30, 3)).tolist()))
    q = learned(rewards, transitions, sweeps=100_000)
    assert not q.queue
    expected = naive.value_iteration(rewards, transitions, 0.9)
    found = {(state, action): q.values[state][action] for state, action in expected}
    assert found == pytest.approx(expected, abs=1e-4)
