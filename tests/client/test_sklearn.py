import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from clustune.sklearn import AdaptiveClustering
from tests.calls import FEATURES, customers

FRAME = pd.DataFrame(customers())
X, Y = FRAME[FEATURES], FRAME.segment
NUMBERS = X.drop(columns="channel").to_numpy()


def fitted(x, y, **parameters):
    return AdaptiveClustering(budget=60, **parameters).fit(x, y)


def test_it_passes_check_estimator():
    results = check_estimator(AdaptiveClustering(budget=20), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_finds_what_a_session_finds(client, session):
    estimator = fitted(X, Y)
    assert adjusted_rand_score(estimator.labels_, client.assignments(session)) == 1
    assert estimator.reward_ == pytest.approx(session.best.reward)
    assert dict(zip(FEATURES, estimator.weights_, strict=True)) == pytest.approx(
        session.best.weights
    )


@pytest.mark.parametrize("x", [X, pl.DataFrame(customers())[FEATURES], NUMBERS], ids=type)
def test_predict_and_transform_agree_with_the_fit(x):
    estimator = pickle.loads(pickle.dumps(fitted(x, Y)))
    assert (estimator.predict(x) == estimator.labels_).all()
    assert (estimator.transform(x).argmin(axis=1) == estimator.labels_).all()
    assert estimator.weights_.sum() == pytest.approx(1)


def test_an_identifier_gets_no_weight_and_a_column_may_be_called_y():
    named = X.rename(columns={"spend": "y"}).assign(id=[f"C{row}" for row in range(len(X))])
    assert fitted(named, Y).weights_.tolist() == [*fitted(X, Y).weights_, 0]


def test_every_mark_of_a_missing_label_means_the_same():
    codes, hidden = pd.factorize(Y, sort=True)[0], np.arange(len(Y)) % 4 == 0
    marked = np.where(hidden, -1, codes), np.where(hidden, np.nan, codes), Y.mask(hidden)
    fits = [fitted(NUMBERS, y) for y in marked]
    assert {(fit.n_clusters_, fit.reward_) for fit in fits} == {(3, fits[0].reward_)}


def test_minus_one_and_one_are_two_classes():
    is_low = (Y == "low").to_numpy()
    assert fitted(NUMBERS, 2 * is_low - 1).reward_ == fitted(NUMBERS, is_low).reward_


def test_it_works_in_a_pipeline():
    pipeline = make_pipeline(AdaptiveClustering(6, budget=30), LogisticRegression(C=100))
    assert cross_val_score(pipeline, X, Y, cv=3).mean() > 0.8


FORK = """
import os, signal
import numpy as np
from clustune.engine.base.threads import set_threads
from clustune.sklearn import AdaptiveClustering

def fit():
    x = np.random.default_rng(0).random((6000, 12))
    return AdaptiveClustering(budget=20).fit(x, (x[:, 0] * 4).astype(int)).reward_

set_threads(2)
first = fit()
if os.fork() == 0:
    signal.alarm(30)
    os._exit(fit() != first)
raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_it_fits_in_a_process_forked_after_a_fit():
    ran = subprocess.run([sys.executable, "-c", FORK], capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr


def test_a_numpy_integer_is_the_same_seed():
    plain, other = (fitted(NUMBERS, Y, random_state=seed).weights_.tolist() for seed in (7, 8))
    assert fitted(NUMBERS, Y, random_state=np.int64(7)).weights_.tolist() == plain != other


def test_a_number_as_y_gives_a_few_segments_that_explain_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    y = X[:, 0] - X[:, 2] + rng.normal(0, 0.2, 600)
    fitted = AdaptiveClustering(budget=100).fit(X[:400], y[:400])
    assert fitted.n_clusters_ == 5
    assert np.var(y[400:] - fitted.predict_outcome(X[400:])) < 0.2 * np.var(y)
