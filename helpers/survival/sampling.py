"""Random draws that depend on a tree's seed alone."""

from typing import Any

import numpy as np

from .compiling import inner, kernel
from .layout import Ints


def bootstrap_draws(seed: int, n_rows: int) -> Ints:
    """How often each row comes up in `n_rows` draws with replacement."""
    draws = np.zeros(n_rows, np.int32)
    _draw(seed, draws)
    return draws


@kernel
def _draw(seed: int, draws: Ints) -> None:
    """Takes the seed's negative turns, and leaves the others for choosing features."""
    for turn in range(len(draws)):
        draws[random_below(len(draws), seed, -1 - turn)] += 1


@inner
def random_below(limit: int, seed: int, turn: int) -> Any:
    """SplitMix64 at a given turn. Unlike NumPy's streams it cannot change under a saved forest."""
    bits = np.uint64(seed) + np.uint64(turn) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))
