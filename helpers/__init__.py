"""What students import: data, metrics, models and self-checks. Each name loads on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "check": "helpers.checking.notebook",
    "ready": "helpers.checking.notebook",
    "check_submission": "helpers.checking.submission",
    "describe_data": "helpers.data.tables",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"helpers has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
