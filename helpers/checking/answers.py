"""The notebook's side of a check: look a name up or call it, and reply in plain data."""

import contextlib
import io
import sys
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from helpers.checking.plain import NotPlainError, encode


@dataclass(frozen=True)
class Question:
    name: str
    args: tuple[Any, ...] | None = None  # None asks for the value itself.
    kwargs: dict[str, Any] = field(default_factory=dict)
    off_limits: tuple[str, ...] = ()
    report_argument: int | None = None


def answer(namespace: dict[str, Any], question: Question) -> dict[str, Any]:
    """A reply with one key: value, missing, blank, not_callable, borrowed, not_plain or raised."""
    if question.name not in namespace:
        return {"missing": True}
    value = namespace[question.name]
    if question.args is not None and value is not ... and not callable(value):
        return {"not_callable": type(value).__name__}
    try:
        with _quiet(), _watching(question.off_limits) as borrowed:
            if question.args is not None and value is not ...:
                value = value(*question.args, **question.kwargs)
                if question.report_argument is not None:
                    value = question.args[question.report_argument]
        if borrowed:
            return {"borrowed": borrowed[0]}
        with _quiet():
            return {"blank": True} if value is ... else {"value": encode(value)}
    except NotImplementedError:
        return {"blank": True}
    except NotPlainError as error:
        return {"not_plain": str(error)}
    except (Exception, SystemExit) as error:
        summary = "".join(traceback.format_exception_only(error)).strip()[:500]
        return {"raised": [summary, [kind.__name__ for kind in type(error).__mro__]]}


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(_Discard()),
        contextlib.redirect_stderr(_Discard()),
    ):
        yield


@contextlib.contextmanager
def _watching(off_limits: tuple[str, ...]) -> Iterator[list[str]]:
    """Collect the off-limits functions that run, under whatever name they were imported."""
    borrowed: list[str] = []
    rules = [(f"{package}.", name) for package, _, name in (rule.partition(":") for rule in off_limits)]
    seen: set[object] = set()

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code in seen:
            return
        seen.add(frame.f_code)
        module, function = frame.f_globals.get("__name__"), frame.f_code.co_qualname.partition(".")[0]
        importing = frame.f_code.co_name == "<module>"
        if not importing and any(f"{module}.".startswith(p) and name in ("", function) for p, name in rules):
            borrowed.append(f"{function} from {str(module).partition('.')[0]}")

    previous = sys.gettrace()
    if rules:
        sys.settrace(on_call)
    try:
        yield borrowed
    finally:
        sys.settrace(previous)
