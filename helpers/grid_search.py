"""Choose hyperparameters by the C-index on a validation set."""

import itertools
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from helpers.forest_sharing import ForestFitter, can_share, first_trees, risks_by_size
from helpers.metrics import cindex

MAX_COMBINATIONS = 10_000


class Holdout(NamedTuple):
    X_train: Any
    y_train: Any
    X_val: Any
    y_val: Any


class Trial(NamedTuple):
    position: int  # Among the grid's combinations.
    hyperparams: dict[str, Any]
    model: Any
    score: float


@dataclass(frozen=True)
class GridResult:
    """The winner of a search, and a table of every combination with its `C-index`, best first."""

    best_model: Any
    best_hyperparams: dict[str, Any]
    best_score: float
    table: pd.DataFrame


def holdout_grid_search(
    model: Any,
    X_train: Any,
    y_train: Any,
    X_val: Any,
    y_val: Any,
    grid: Mapping[str, Any],
    *,
    progress: bool = True,
) -> GridResult:
    """Fit a copy of `model` to the training rows for each combination, and score it on the validation rows.

    `model` is a classifier with `predict_proba`, such as `RandomForestClassifier(random_state=10)`.
    Outcomes are 1 for the event and 0 otherwise. `grid` maps each hyperparameter to a list of values, or to
    one value. Of equal scores the first wins, with the grid's last key changing fastest. The winner is not
    refitted, and its score is a little optimistic, because the validation rows chose it.

    Random forests share work between combinations, with exactly the results of separate fits.

    Raises ValueError for an empty list, a setting that the model refuses, outcomes other than 0 and 1, or
    more than 10,000 combinations.
    """
    from tqdm import tqdm

    if isinstance(model, type) or not hasattr(model, "predict_proba"):
        raise ValueError(f"model must be a classifier such as RandomForestClassifier(), not {model!r}.")
    for name, outcomes in {"y_train": y_train, "y_val": y_val}.items():
        if set(np.ravel(outcomes)) != {0, 1}:
            raise ValueError(f"{name} must hold both outcomes, 0 and 1, and nothing else.")
    points = combinations(grid)
    scores = np.full(len(points), -np.inf)
    trials = run_trials(model, Holdout(X_train, y_train, X_val, y_val), points)
    for trial in tqdm(
        trials, "Grid search", len(points), file=sys.stdout, unit="model", disable=not progress
    ):
        scores[trial.position] = trial.score
        if scores.argmax() == trial.position:
            best = trial
    table = pd.DataFrame(points, dtype=object).assign(**{"C-index": scores})  # As objects, None stays None.
    table = table.sort_values("C-index", ascending=False, kind="stable", ignore_index=True)
    return GridResult(best.model, best.hyperparams, best.score, table)


def values_to_try(entry: Any) -> list[Any]:
    """A grid's entry as a list. A single value is a list of one."""
    values = entry if isinstance(entry, Iterable) and not isinstance(entry, str | Mapping) else [entry]
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def combinations(grid: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every way to take one value for each key, with the last key changing fastest."""
    if not isinstance(grid, Mapping):
        raise ValueError(f'grid must be a dict such as {{"max_depth": [2, 4]}}, not {grid!r}.')
    options = {name: values_to_try(entry) for name, entry in grid.items()}
    if empty := [name for name, values in options.items() if not values]:
        raise ValueError(f"The grid lists no values for {empty[0]}.")
    if (count := math.prod(map(len, options.values()))) > MAX_COMBINATIONS:
        raise ValueError(f"The grid has {count:,} combinations; the limit is {MAX_COMBINATIONS:,}.")
    return [dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())]


def run_trials(model: Any, rows: Holdout, points: list[dict[str, Any]]) -> Iterator[Trial]:
    """Fit and score each combination, in whichever order shares the most work."""
    same_but_for_size: dict[str, dict[int, Any]] = {}
    for position, point in enumerate(points):
        candidate = clone(model).set_params(**clone(point, safe=False))
        if can_share(candidate) and isinstance(candidate.n_estimators, int) and candidate.n_estimators > 0:
            same_but_for_size.setdefault(repr({**point, "n_estimators": 0}), {})[position] = candidate
        else:
            risks = candidate.fit(rows.X_train, rows.y_train).predict_proba(rows.X_val)[:, 1]
            yield Trial(position, point, candidate, cindex(rows.y_val, risks))
    fitter = ForestFitter(rows.X_train, rows.y_train)
    for forests in same_but_for_size.values():
        sizes = {position: forest.n_estimators for position, forest in forests.items()}
        largest = fitter.fit(max(forests.values(), key=lambda forest: forest.n_estimators))
        risks_of = dict(risks_by_size(largest, rows.X_val, set(sizes.values())))
        for position, size in sizes.items():
            yield Trial(
                position, points[position], first_trees(largest, size), cindex(rows.y_val, risks_of[size])
            )
