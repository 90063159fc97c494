"""Predictions for training rows from only the trees that did not draw them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .binning import Codes
from .concordance import concordance_index
from .ensemble import Ensemble, find_leaves
from .inputs import Floats, Outcome
from .sampling import bootstrap_draws


def oob_risks(
    ensemble: Ensemble, codes: Codes, seeds: NDArray[np.int64], shuffled: Sequence[int | None]
) -> Floats:
    """A row of risks for each feature in `shuffled` (None shuffles nothing). NaN where no tree is left."""
    totals = np.zeros((len(shuffled), len(codes)))
    n_trees = np.zeros(len(codes))
    for tree, seed in enumerate(seeds):
        rows = np.flatnonzero(bootstrap_draws(seed, len(codes)) == 0)
        n_trees[rows] += 1
        original = codes[rows]
        changed = original.copy()
        donors = np.random.default_rng(seed).permutation(len(rows))
        for total, feature in zip(totals, shuffled, strict=True):
            if feature is not None:
                changed[:, feature] = original[donors, feature]
            total[rows] += ensemble.leaf_risk[find_leaves(ensemble, changed, range(tree, tree + 1))[0]]
            if feature is not None:
                changed[:, feature] = original[:, feature]
    return totals / np.where(n_trees > 0, n_trees, np.nan)


def oob_concordance(outcome: Outcome, risk: Floats) -> float:
    known = ~np.isnan(risk)
    if not outcome.event[known].any():
        raise ValueError("No patient with an event is out of bag. Use more trees.")
    return concordance_index(outcome.time[known], outcome.event[known], risk[known])
