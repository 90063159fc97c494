"""The C-index of a risk score against a yes-or-no outcome."""

import numpy as np
from numpy.typing import ArrayLike


def cindex(y_true: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a person who had the event has a higher score than a person who did not.

    `y_true` is 1 (or True) for the event and 0 otherwise; a higher score is a higher risk. A pair is
    permissible when its outcomes differ, and exactly equal scores count half. This equals the area under
    the ROC curve. Values are paired by position, whatever their index. It takes O(n log n) time.

    Raises ValueError for unequal lengths, NaN, an outcome other than 0 or 1, or only one outcome.

    Harrell et al. 1982, Evaluating the yield of medical tests, JAMA 247:2543-2546.
    """
    outcomes, risks = _numbers(y_true, "y_true"), _numbers(scores, "scores")
    if len(outcomes) != len(risks):
        raise ValueError(f"y_true has {len(outcomes):,} values but scores has {len(risks):,}.")
    event, no_event = outcomes == 1, outcomes == 0
    if not (binary := event | no_event).all():
        raise ValueError(
            f"y_true must hold only 0 and 1, but holds {outcomes[~binary][0]:g}. The outcomes come first."
        )
    cases, controls = np.sort(risks[event]), np.sort(risks[no_event])
    if not (len(cases) and len(controls)):
        raise ValueError(
            f"The C-index needs both outcomes, but y_true has {len(cases):,} with the event "
            f"and {len(controls):,} without."
        )
    below = int(controls.searchsorted(cases, "left").sum())
    below_or_tied = int(controls.searchsorted(cases, "right").sum())
    return (below + below_or_tied) / (2 * len(cases) * len(controls))


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":  # Large integers would lose their order as floats.
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, with none missing: {error}") from error
    if array.ndim != 1:
        advice = " From predict_proba, take [:, 1]." if name == "scores" and array.ndim == 2 else ""
        raise ValueError(f"{name} must have one value a person, but has the shape {array.shape}.{advice}")
    if (missing := np.isnan(array)).any():
        raise ValueError(f"{name} has NaN for {missing.sum():,} of {len(array):,} people.")
    return array
