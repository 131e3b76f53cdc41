import numpy as np
from sklearn.tree import DecisionTreeClassifier

from clustune.engine.encoding.thresholds import Cut
from clustune.engine.kernels.tree import walk
from clustune.engine.rules.lists import Clause
from clustune.engine.rules.summary import held_out, summarise
from clustune.engine.rules.wording import conditions
from tests.engine.problems import cluster, customers, define, numbers


def test_rules_misplace_fewer_rows_than_a_tree_with_as_many_leaves():
    matrix = np.random.default_rng(0).normal(500, 100, (4_000, 3))
    problem = define(numbers(matrix), k=4)
    found, (held, given) = cluster(problem), held_out(problem)
    made = summarise(problem, found, 8)
    tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0)
    tree.fit(matrix[given], found.assignments[given])
    assert len(made.rules) <= 8
    assert 1 - made.agreement < 0.85 * (1 - tree.score(matrix[held], found.assignments[held]))
    listed = made.listed
    assert all(clause.cut.value % 1 == 0 for rule in listed.rules for clause in rule)
    by_list = listed.clusters[listed.first_fits(problem.points)]
    assert np.array_equal(walk(listed.tree(problem.space), problem.points), by_list)


def test_clauses_on_one_column_are_one_condition():
    problem = define(customers()[0], k=3)
    rule = [
        Clause(Cut(0, 100), True),
        Clause(Cut(0, 150), True),
        Clause(Cut(0, 1_000, under=True), False),
        Clause(Cut(2, 1_609_459_200, under=True), True),
        Clause(Cut(4, 0), False),
    ]
    assert [each.text for each in conditions(problem.space, rule, problem.columns)] == [
        "spend over 150 but under 1,000 (or blank)",
        "joined from 2021-01-01",
        "channel is not online",
    ]
