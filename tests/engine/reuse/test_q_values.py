"""Carried Q-values and advantages choose the next run's actions."""

from collections import Counter

from clustune.engine.by_label.session import LabelledSearch
from clustune.engine.reuse.reused import prepare_reuse
from clustune.engine.run import Run
from clustune.engine.search.actions import KIND_NAMES, Action, action_numbers
from tests.engine.problems import buried, define


def actions_after(change):
    """How often each action is taken, over some seeds, by a search that reuses an experience."""
    taken = Counter()
    for seed in range(8):
        problem = define(*buried(), k=4, seed=seed)
        run = Run(problem)
        experience = change(run.experience(run.advance(60).best), problem)
        search = LabelledSearch(problem, prepare_reuse(experience, problem, same_rows=True))
        search.advance(45, run.book.fold([])[-1], lambda: True)
        taken.update(visit.action for visit in search.search.visits)
    return taken


def assert_followed(praising):
    flat, sharp = (actions_after(praising(each)) for each in (Action.FLATTEN, Action.SHARPEN))
    assert flat[Action.FLATTEN] > 1.5 * sharp[Action.FLATTEN]
    assert sharp[Action.SHARPEN] > 1.5 * flat[Action.SHARPEN]


def test_a_high_q_value_is_followed():
    def praising(action):
        def change(experience, problem):
            name = next(n for n, a in action_numbers(problem.space.names).items() if a == action)
            states = [s.model_copy(update={"q_values": {name: 2.0}}) for s in experience.states]
            return experience.model_copy(update={"states": states})

        return change

    assert_followed(praising)


def test_a_kind_of_action_that_paid_is_taken_more_often():
    def praising(action):
        worth = {name: (50.0 * (at == action), 50.0) for at, name in enumerate(KIND_NAMES)}
        return lambda experience, _: experience.model_copy(update={"action_advantages": worth})

    assert_followed(praising)
