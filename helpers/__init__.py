"""What students import: data, metrics, models and self-checks. Each name loads on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "load_gbsg2": "helpers.data.gbsg2",
    "check": "helpers.checking.notebook",
    "ready": "helpers.checking.notebook",
    "check_submission": "helpers.checking.submission",
    "describe_data": "helpers.data.tables",
    "load_autopsies": "helpers.data.autopsies",
    "word_counts": "helpers.data.autopsies",
    "expected_csmf_accuracy": "helpers.cause_fractions",
    "load_breast_cancer_splits": "helpers.data.breast_cancer",
    "print_metrics": "helpers.clinical",
    "decision_curve": "helpers.clinical",
    "load_icu": "helpers.data.icu",
    "cindex": "helpers.metrics",
    "holdout_grid_search": "helpers.grid_search",
    "load_data": "helpers.data.nhanes",
    "load_nhanes_follow_up": "helpers.data.nhanes",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"helpers has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
