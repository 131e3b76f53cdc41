import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from clustune.engine.base.options import Ordered, Pca, Polar, Tree
from clustune.engine.encoding.space import Space
from clustune.engine.explain.explanation import explain
from clustune.engine.explain.view import view
from clustune.engine.predict.model import Model
from clustune.engine.predict.prediction import rank_rows
from clustune.errors import InvalidInputError
from tests.engine.problems import category, cluster, define, number, numbers, rings, take

SIZES = ("small", "medium", "large", "huge")
PATHS = ["vehicle/car/hatchback", "vehicle/car/saloon", "vehicle/van", "animal/car/hatchback"]


def mixed(rows=120):
    rng = np.random.default_rng(0)
    size, kind = (
        category("size", rng.choice(SIZES, rows)),
        category("kind", rng.choice(PATHS, rows)),
    )
    return [*numbers(rng.normal(size=(rows, 5))), size, kind]


def test_pca_gives_the_components_of_the_scaled_columns_on_one_scale():
    rng = np.random.default_rng(0)
    columns = numbers(rng.random((200, 2)) @ rng.normal(size=(2, 6)) + rng.random((200, 6)) / 50)
    space = Space.fit(columns, [Pca()])
    assert space.names == ("PC1", "PC2")
    ours = space.encode(columns).numbers
    theirs = PCA(2).fit_transform(Space.fit(columns).encode(columns).numbers)
    centred = (ours - ours.mean(axis=0)) * space.numbers[0].span
    np.testing.assert_allclose(np.abs(centred), np.abs(theirs), atol=1e-4)


def test_polar_coordinates_let_kmeans_part_two_rings():
    columns, ring = rings()
    problem = define(columns, k=2, representations=[Polar(columns=("x", "y"))])
    assert problem.space.names == ("radius(x, y)", "angle(x, y)")
    assert adjusted_rand_score(ring, cluster(problem, [0.8, 0.2]).assignments) == 1


def test_the_angle_does_not_jump_among_the_rows():
    for middle in (0, np.pi):
        angle = middle + np.linspace(-1, 1, 21)
        columns = [number("x", np.cos(angle)), number("y", np.sin(angle))]
        space = Space.fit(columns, [Polar(columns=("x", "y"), origin=(0, 0))])
        np.testing.assert_allclose(np.diff(space.encode(columns).numbers[:, 1]), 0.05, atol=1e-6)


def test_ordered_levels_are_as_far_apart_as_their_steps():
    columns = [category("size", ["huge", "small", "medium"])]
    problem = define(columns, k=2, representations=[Ordered(column="size", levels=SIZES)])
    ranking = rank_rows(problem, [category("size", ["small"])])
    assert ranking.rows == [1, 2, 0]
    assert ranking.distances == pytest.approx([0, 1 / 3, 1])


def test_paths_are_closer_the_more_they_share():
    problem = define([category("kind", PATHS)], k=2, representations=[Tree(column="kind")])
    ranking = rank_rows(problem, [category("kind", PATHS[:1])])
    assert ranking.rows == [0, 1, 2, 3]
    assert ranking.distances == pytest.approx([0, 1 / 3, 2 / 3, 1])


def test_every_representation_is_replayed_on_new_rows():
    columns = mixed()
    asked = [Pca(), Polar(columns=("x0", "x1")), Ordered(column="size", levels=SIZES)]
    problem = define(columns, k=4, representations=[*asked, Tree(column="kind")])
    clustering = cluster(problem)
    model = Model.model_validate_json(Model.of(problem, clustering).model_dump_json())
    assert model.predict(columns).clusters.tolist() == clustering.assignments.tolist()
    assert (model.space.encode(take(columns, [7])).numbers == problem.points.numbers[7]).all()
    odd = [category("size", ["tiny", None]), category("kind", [PATHS[0], "vehicle/car/coupe"])]
    unseen = model.predict([*take(columns[:5], [0, 1]), *odd]).unseen
    assert {name: mask.tolist() for name, mask in unseen.items()} == {
        "size": [True, False],
        "kind": [False, True],
    }
    profiles = explain(problem, clustering).columns
    assert {profile.name for profile in profiles} == {column.name for column in columns}
    assert sum(profile.weight for profile in profiles) == pytest.approx(1)
    assert len(view(problem, clustering).x) == 120


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ([Pca(columns=("x0", "nope"))], "'nope', which is not among"),
        ([Pca(columns=("x0",))], "takes 2 to"),
        ([Pca(components=6)], "at most 5 components"),
        ([Polar(columns=("x0", "size"))], "needs a number column"),
        ([Polar(columns=("x0", "x0"))], "'x0' twice"),
        ([Ordered(column="size", levels=SIZES[:3])], "lacks 'huge'"),
        ([Ordered(column="size", levels=SIZES * 2)], "twice"),
        ([Tree(column="x0")], "needs a category column"),
        ([Tree(column="kind", separator=">")], "not a tree"),
        ([Tree(column="kind")], "has already"),
    ],
)
def test_a_wrong_representation_is_refused(asked, message):
    with pytest.raises(InvalidInputError, match=message):
        Space.fit([*mixed(), category("kind (depth 1)", "ab" * 60)], asked)
