"""The grid search gives exactly what a plain loop gives."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from helpers import cindex, holdout_grid_search

FOREST = RandomForestClassifier(n_estimators=4, random_state=3)
CHOICES = {
    "n_estimators": [1, 3, 6],
    "max_depth": [1, 3, 4, 5, 30, None],
    "min_samples_leaf": [1, 6, 0.1],
    "max_features": [1, 1.0, "sqrt"],
    "max_leaf_nodes": [None, 5],
    "bootstrap": [True, False],
    "class_weight": [None, "balanced", "balanced_subsample"],
    "ccp_alpha": [0.0, 0.03],
    "criterion": ["gini", "entropy"],
    "random_state": [0, 1],
}


@st.composite
def grids(draw):
    names = draw(st.lists(st.sampled_from(list(CHOICES)), min_size=1, max_size=3, unique=True))
    return {name: draw(st.lists(st.sampled_from(CHOICES[name]), min_size=2, max_size=2)) for name in names}


def holdout(blanks=False):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(4, size=(160, 4)), columns=list("abcd"), dtype=float)
    y = (X["a"] + random.normal(size=len(X)) > 2).astype(int)
    X = X.mask(random.random(X.shape) < 0.1 * blanks)
    return X[:80], y[:80], X[80:], y[80:]


def assert_same_as_a_plain_loop(model, grid, rows):
    X_train, y_train, X_val, y_val = rows
    points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    models = [clone(model).set_params(**point).fit(X_train, y_train) for point in points]
    scores = [cindex(y_val, fitted.predict_proba(X_val)[:, 1]) for fitted in models]
    ranking = sorted(range(len(points)), key=lambda position: -scores[position])
    result = holdout_grid_search(model, *rows, grid, progress=False)
    assert result.table.to_dict("records") == [{**points[i], "C-index": scores[i]} for i in ranking]
    assert (result.best_hyperparams, result.best_score) == (points[ranking[0]], max(scores))
    assert result.best_model.get_params() == models[ranking[0]].get_params()
    assert np.array_equal(result.best_model.predict_proba(X_val), models[ranking[0]].predict_proba(X_val))
    return result


@settings(max_examples=30)
@given(grids(), st.booleans())
@example(
    {"max_depth": [None, 3, 4, 5, 6, 7, 8, 30], "min_samples_leaf": [1, 4], "n_estimators": [9, 2]}, False
)
@example({"max_depth": [3, 4, 5, 30, None], "max_samples": [0.5, None], "max_leaf_nodes": [6, None]}, True)
@example({"max_depth": [None, 2, 3], "ccp_alpha": [0.03]}, False)
def test_forests_match_a_plain_loop(grid, blanks):
    assert_same_as_a_plain_loop(FOREST, grid, holdout(blanks))


def test_other_models_match_a_plain_loop():
    assert_same_as_a_plain_loop(LogisticRegression(), {"C": [0.001, 1]}, holdout())


def test_an_out_of_bag_score_belongs_to_the_winner():
    model = clone(FOREST).set_params(oob_score=True)
    best = assert_same_as_a_plain_loop(model, {"n_estimators": [25, 30, 60]}, holdout()).best_model
    assert np.array_equal(best.oob_decision_function_, clone(best).fit(*holdout()[:2]).oob_decision_function_)


def test_a_single_value_is_a_list_of_one_and_the_model_is_left_alone():
    result = holdout_grid_search(FOREST, *holdout(), {"criterion": "entropy", "max_depth": np.arange(1, 3)})
    assert result.table["criterion"].tolist() == ["entropy", "entropy"]
    assert FOREST.criterion == "gini" and not hasattr(FOREST, "estimators_")


def test_progress_goes_to_standard_output_alone(capfd):
    holdout_grid_search(FOREST, *holdout(), {"max_depth": [1, 2]})
    output, errors = capfd.readouterr()
    assert "2/2" in output and errors == ""


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({"max_depth": []}, "no values for max_depth"),
        ({"depth": [1]}, "Invalid parameter 'depth'"),
        ({"max_depth": [None, 50.5]}, "max_depth"),
        ({"n_estimators": [5, 0]}, "n_estimators"),
        ({"max_depth": range(200), "min_samples_leaf": range(200)}, "40,000 combinations"),
        ([1, 2], "must be a dict"),
    ],
)
def test_a_wrong_grid_is_refused_with_its_cause(grid, cause):
    with pytest.raises(ValueError, match=cause):
        holdout_grid_search(FOREST, *holdout(), grid)


def test_wrong_data_or_a_class_for_a_model_is_refused_with_its_cause():
    X_train, y_train, X_val, y_val = holdout()
    with pytest.raises(ValueError, match="same order"):
        holdout_grid_search(FOREST, X_train, y_train, X_val[list("dcba")], y_val, {})
    with pytest.raises(ValueError, match="y_train must hold both outcomes"):
        holdout_grid_search(FOREST, X_train, y_train + 1, X_val, y_val, {})
    with pytest.raises(ValueError, match="model must be a classifier"):
        holdout_grid_search(RandomForestClassifier, *holdout(), {})
