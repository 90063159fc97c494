"""The models that the checks of a3_risk_models fit for themselves, on the same rows as its notebook."""

from functools import cache
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from helpers.checking import remembered
from helpers.data.nhanes import load_data
from helpers.grid_search import Holdout, combinations, run_trials
from helpers.metrics import cindex

SEED = 10


@cache
def all_rows() -> Holdout:
    X_dev, _, y_dev, _ = load_data(10)
    X_train, X_val, y_train, y_val = train_test_split(X_dev, y_dev, test_size=0.25, random_state=SEED)
    return Holdout(X_train, y_train, X_val, y_val)


@cache
def prepared_rows(handling: str) -> Holdout:
    """Arrays without blanks: "complete" cases only, or everyone after "mean" or "iterative" imputation."""
    X_train, y_train, X_val, y_val = (part.to_numpy() for part in all_rows())
    if handling == "complete":
        train, val = (~np.isnan(X).any(axis=1) for X in (X_train, X_val))
        return Holdout(X_train[train], y_train[train], X_val[val], y_val[val])
    imputer = _imputer(handling).fit(X_train)
    return Holdout(imputer.transform(X_train), y_train, imputer.transform(X_val), y_val)


def _imputer(handling: str) -> Any:
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer, SimpleImputer

    return {"mean": SimpleImputer(), "iterative": IterativeImputer(skip_complete=True, random_state=SEED)}[
        handling
    ]


@remembered
def tree_scores(settings: dict[str, Any], seed: int = SEED) -> tuple[float, float]:
    """A tree's training and validation C-index on complete cases."""
    X_train, y_train, X_val, y_val = prepared_rows("complete")
    tree = DecisionTreeClassifier(**settings, random_state=seed).fit(X_train, y_train)
    return cindex(y_train, tree.predict_proba(X_train)[:, 1]), cindex(y_val, tree.predict_proba(X_val)[:, 1])


def best_forest_score(handling: str, grid: dict[str, list[Any]], enough: float, seed: int = SEED) -> float:
    """The grid's best validation C-index, or the first one found that is above `enough`."""
    sizes = sorted(grid.get("n_estimators", [RandomForestClassifier().n_estimators]))
    shapes = combinations({name: values for name, values in grid.items() if name != "n_estimators"})
    # The order changes only the time taken: a small forest of middling depth is cheap and usually enough.
    shapes.sort(key=lambda shape: (abs((shape.get("max_depth") or 12) - 5.6), repr(shape)))
    best = 0.0
    for some_sizes in filter(None, (sizes[:1], sizes[1:])):
        for shape in shapes:
            best = max(best, _best_of_sizes(handling, shape, some_sizes, seed))
            if best > enough:
                return best
    return best


@remembered
def _best_of_sizes(handling: str, shape: dict[str, Any], sizes: list[int], seed: int) -> float:
    forest = RandomForestClassifier(**shape, random_state=seed)
    trials = run_trials(forest, prepared_rows(handling), combinations({"n_estimators": sizes}))
    return max(trial.score for trial in trials)


def complete_case_forest(trees: int = 200, seed: int = SEED) -> RandomForestClassifier:
    """With its defaults, the notebook's `complete_forest`."""
    X, y, _, _ = all_rows()
    complete = X.notna().all(axis="columns")
    forest = RandomForestClassifier(trees, max_depth=3, min_samples_leaf=2, random_state=seed)
    return forest.fit(X[complete], y[complete])


@remembered
def complete_forest_risks(seed: int = SEED) -> np.ndarray:
    """That forest's risk for each validation row."""
    return complete_case_forest(seed=seed).predict_proba(all_rows().X_val)[:, 1]


@cache
def small_forest(seed: int) -> RandomForestClassifier:
    """A forest that is cheap to send to a student's function."""
    return complete_case_forest(4, seed)
