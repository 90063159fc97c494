"""One timing rule for every forest. scikit-survival's environment imports this too."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

Value = TypeVar("Value")


def best_time(work: Callable[[], Value], repeat_for: float) -> tuple[float, Value]:
    """The shortest of up to five runs, and a result. No run starts after `repeat_for` seconds."""
    seconds: list[float] = []
    while not seconds or (len(seconds) < 5 and sum(seconds) < repeat_for):
        start = perf_counter()
        value = work()
        seconds.append(perf_counter() - start)
    return min(seconds), value
