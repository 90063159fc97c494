"""What a risk model means for patients once a threshold turns its risks into decisions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

TREAT_ALL, TREAT_NONE = "Treat all", "Treat none"


def print_metrics(y_true: ArrayLike, risk: ArrayLike, threshold: float = 0.5, name: str = "Model") -> None:
    """Print the AUC, and the sensitivity, specificity, PPV, NPV and prevalence with their counts.

    1 is the adverse event, and a risk at or above `threshold` is a positive call. Outcomes and risks are
    paired by position. A figure with nobody in its denominator is "undefined". Raises ValueError unless
    outcomes are 0 or 1, and the risks and the threshold are from 0 to 1.
    """
    from sklearn.metrics import roc_auc_score

    case, risks = _paired(y_true, risk, "risk")
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be from 0 to 1, but is {threshold}.")
    called = risks >= threshold
    shares = {
        "Sensitivity": called[case],
        "Specificity": ~called[~case],
        "PPV": case[called],
        "NPV": ~case[~called],
        "Prevalence": case,
    }
    auc = f"{roc_auc_score(case, risks):.3f}" if 0 < case.mean() < 1 else "undefined"
    print(f"{name}, positive at a risk of {threshold:g} or more\n  {'AUC':<12} {auc}")
    for label, hits in shares.items():
        share = f"{hits.mean():.3f}" if hits.size else "undefined"
        print(f"  {label:<12} {share}  ({hits.sum()} of {hits.size})")


def decision_curve(
    y_true: ArrayLike, risks: Mapping[str, ArrayLike], thresholds: ArrayLike | None = None
) -> pd.DataFrame:
    """Net benefit, with a row for each threshold and a column for each model, "Treat all" and "Treat none".

    `risks` maps a model's name to its risks, paired with `y_true` by position; 1 is the adverse event.
    At threshold t, patients with a risk of t or more are treated, and the net benefit is
    (true positives - false positives * t / (1 - t)) / patients. Higher is better. The default thresholds
    are 0.01, 0.02, ... 0.99. Raises ValueError unless outcomes are 0 or 1, risks are from 0 to 1, and
    thresholds are at least 0 and below 1.

    Vickers and Elkin 2006, Medical Decision Making 26:565-574.
    """
    if not isinstance(risks, Mapping) or not risks:
        raise ValueError('risks must be a dict that names each model, such as {"Forest": forest_risk}.')
    if TREAT_ALL in risks or TREAT_NONE in risks:
        raise ValueError(f"{TREAT_ALL!r} and {TREAT_NONE!r} are added for you. Give the model another name.")
    cuts = np.arange(1, 100) / 100 if thresholds is None else np.asarray(thresholds, dtype=float).ravel()
    if not np.all((cuts >= 0) & (cuts < 1)):
        raise ValueError("Each threshold must be at least 0 and below 1.")
    curves = {}
    for name, risk in {**risks, TREAT_ALL: np.ones(np.shape(y_true))}.items():
        case, values = _paired(y_true, risk, f"risks[{name!r}]")
        treated = values >= cuts[:, None]
        found, needless = (treated & case).mean(axis=1), (treated & ~case).mean(axis=1)
        curves[name] = found - needless * cuts / (1 - cuts)
    return pd.DataFrame({**curves, TREAT_NONE: 0.0}, index=pd.Index(cuts, name="threshold"))


def _paired(y_true: ArrayLike, risk: ArrayLike, name: str) -> tuple[np.ndarray, np.ndarray]:
    outcomes, risks = np.asarray(y_true), np.asarray(risk, dtype=float)
    if outcomes.ndim != 1 or not outcomes.size or not np.isin(outcomes, (0, 1)).all():
        raise ValueError("y_true must be a list of one or more outcomes, each 0 or 1.")
    if risks.shape != outcomes.shape:
        advice = " From predict_proba, take [:, 1]." if risks.ndim == 2 else ""
        raise ValueError(
            f"{name} has the shape {risks.shape}, but there are {outcomes.size} outcomes.{advice}"
        )
    if not np.all((risks >= 0) & (risks <= 1)):
        raise ValueError(f"{name} must hold probabilities from 0 to 1, with none missing.")
    return outcomes == 1, risks
