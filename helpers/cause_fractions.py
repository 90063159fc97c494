"""How well a classifier recovers the causes of death of populations with other mixes of causes."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from helpers.data.autopsy_codebook import CAUSES

POPULATIONS = 2000


def expected_csmf_accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean CSMF accuracy over 2,000 fixed cause mixes from a flat Dirichlet. From 0 to 1; higher is better.

    Resampling a test set to a mix, and scoring the predictions, approaches this value as the resampled
    sets grow: the predicted fractions become the mix times the rates of the confusion matrix. The measure
    and the resampling are those of Murray et al. 2011 (Population Health Metrics 9:28).

    Raises ValueError unless both arguments hold "Stroke", "Diabetes" or "Other" for the same deaths, and
    each of the three occurs in `y_true`.
    """
    true, predicted = (np.asarray(labels, dtype=str)[..., None] == CAUSES for labels in (y_true, y_pred))
    if true.ndim != 2 or true.shape != predicted.shape:
        raise ValueError("y_true and y_pred must be two lists of the same length.")
    if not (true.any(axis=1) & predicted.any(axis=1)).all():
        raise ValueError(f"Every label must be one of {', '.join(CAUSES)}.")
    if not true.any(axis=0).all():
        raise ValueError("y_true must hold each of the three causes, or no mix can be drawn from it.")
    rates = (true / true.sum(axis=0)).T @ predicted
    mixes = _mixes()
    return float(1 - np.mean(np.abs(mixes @ rates - mixes).sum(axis=1) / (2 - 2 * mixes.min(axis=1))))


@cache
def _mixes() -> np.ndarray:
    return np.random.RandomState(0).dirichlet(np.ones(len(CAUSES)), POPULATIONS)
