"""Fit related random forests without repeating work. Each is the forest that `fit` would give."""

import copy
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from joblib import cpu_count
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

_MAX_THREADS = 4  # Part of each fit holds the interpreter's lock, so more would mostly wait.


def can_share(model: Any) -> bool:
    """Whether the model is a plain forest. An out-of-bag score would not hold for some of its trees."""
    return type(model) is RandomForestClassifier and not model.oob_score


def first_trees(forest: RandomForestClassifier, count: int) -> RandomForestClassifier:
    """The forest of `count` trees with the same seed: it is the start of any larger one."""
    smaller = copy.copy(forest)
    smaller.n_estimators, smaller.estimators_ = count, forest.estimators_[:count]
    return smaller


def risks_by_size(
    forest: RandomForestClassifier, X: Any, sizes: set[int]
) -> Iterator[tuple[int, np.ndarray]]:
    """`predict_proba(X)[:, 1]` of the forest's first trees, for each size, asking each tree once."""
    first_trees(forest, 1).predict_proba(X)  # Refuses wrong columns or values, which the loop does not.
    rows = np.asarray(X, dtype=np.float32)
    total = np.zeros(len(rows))
    for count, tree in enumerate(forest.estimators_, start=1):
        total += tree.predict_proba(rows, check_input=False)[:, 1]
        if count in sizes:
            yield count, total / count


class ForestFitter:
    """Fits forests to one training set with outcomes 0 and 1.

    Forests that differ only in their trees' settings draw the same seeds and bootstrap samples. The first
    is fitted as usual, and the others reuse its draws and its checks of the data, and grow in threads.
    """

    def __init__(self, X: Any, y: Any) -> None:
        self._X, self._y = X, y
        self._first: dict[str, RandomForestClassifier] = {}
        self._samples: dict[str, list[np.ndarray]] = {}
        self._below_limit: dict[tuple[str, int], DecisionTreeClassifier] = {}

    def fit(self, forest: RandomForestClassifier) -> RandomForestClassifier:
        settings = forest.get_params()
        # Class weights change the draws, and pruning hides how deep a tree grew.
        if forest.class_weight is not None or forest.ccp_alpha != 0:
            return forest.fit(self._X, self._y)
        for_trees = {name: settings[name] for name in forest.estimator_params if name != "random_state"}
        draws = repr({name: value for name, value in settings.items() if name not in for_trees})
        kind = repr({**settings, "max_depth": None})
        if draws in self._first:
            forest = copy.copy(self._first[draws]).set_params(**for_trees)
            if draws not in self._samples:  # The property draws them again on every use.
                self._samples[draws] = forest.estimators_samples_
            forest.estimators_ = self._regrow(forest, self._samples[draws], for_trees, kind)
        else:
            self._first[draws] = forest.fit(self._X, self._y)
        for position, tree in enumerate(forest.estimators_):
            if _stops_short_of(tree, forest.max_depth):
                self._below_limit[kind, position] = tree
        return forest

    def _regrow(
        self, forest: RandomForestClassifier, samples: list[np.ndarray], settings: dict[str, Any], kind: str
    ) -> list[DecisionTreeClassifier]:
        X, y = np.asarray(self._X, dtype=np.float32), np.asarray(self._y, dtype=float).ravel()
        has_blanks = bool(np.isnan(X).any())  # A tree finds its blanks while it checks its input.

        def grow(position: int, rows: np.ndarray) -> DecisionTreeClassifier:
            # The first tree is always fitted, with checks, so that a wrong setting is refused.
            known = self._below_limit.get((kind, position)) if position else None
            if known is not None and _stops_short_of(known, forest.max_depth):
                return known
            tree = DecisionTreeClassifier(**settings, random_state=forest[position].random_state)
            with config_context(skip_parameter_validation=position > 0):
                return tree.fit(X, y, np.bincount(rows, minlength=len(y)), check_input=has_blanks)

        first = grow(0, samples[0])
        # scikit-learn swaps the warning filters as it fits, and threads can leave them swapped.
        with warnings.catch_warnings(), ThreadPoolExecutor(min(cpu_count(), _MAX_THREADS)) as threads:
            return [first, *threads.map(grow, range(1, len(samples)), samples[1:])]


def _stops_short_of(tree: DecisionTreeClassifier, max_depth: int | None) -> bool:
    """A depth limit that a tree never reaches changes nothing in it."""
    return max_depth is None or tree.tree_.max_depth < max_depth
