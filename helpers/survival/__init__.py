"""Survival analysis for right-censored data: curves, the log-rank test, scores, plots and a forest.

Each name loads on first use, so a Kaplan-Meier curve does not wait for Numba or Matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .brier import brier_score, integrated_brier_score
    from .concordance import concordance_index
    from .curves import kaplan_meier, nelson_aalen
    from .forest import RandomSurvivalForest
    from .logrank import logrank_test
    from .plots import plot_follow_up, plot_kaplan_meier, plot_survival_curves

__all__ = [
    "RandomSurvivalForest",
    "brier_score",
    "concordance_index",
    "integrated_brier_score",
    "kaplan_meier",
    "logrank_test",
    "nelson_aalen",
    "plot_follow_up",
    "plot_kaplan_meier",
    "plot_survival_curves",
]

_MODULES = {
    "RandomSurvivalForest": "forest",
    "brier_score": "brier",
    "concordance_index": "concordance",
    "integrated_brier_score": "brier",
    "kaplan_meier": "curves",
    "logrank_test": "logrank",
    "nelson_aalen": "curves",
    "plot_follow_up": "plots",
    "plot_kaplan_meier": "plots",
    "plot_survival_curves": "plots",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"{__name__} has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
