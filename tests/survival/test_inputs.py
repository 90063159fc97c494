import numpy as np
import pandas as pd
import pytest

from helpers import survival

TAKERS_OF_OUTCOMES = {
    "kaplan_meier": survival.kaplan_meier,
    "nelson_aalen": survival.nelson_aalen,
    "logrank_test": lambda time, event: survival.logrank_test(time, event, [0, 1, 1]),
    "concordance_index": lambda time, event: survival.concordance_index(time, event, [0, 1, 1]),
    "plot_kaplan_meier": survival.plot_kaplan_meier,
    "forest": lambda time, event: survival.RandomSurvivalForest(1).fit(
        [[0], [1], [1]], pd.DataFrame({"time": time, "event": event})
    ),
}


@pytest.mark.parametrize("name", TAKERS_OF_OUTCOMES)
@pytest.mark.parametrize(
    ("time", "event", "message"),
    [
        ([1, -2, 3], [1, 1, 0], "time must not be negative, but position 1 holds -2"),
        ([1, 2, np.nan], [1, 1, 0], "time must not be missing or infinite, but position 2"),
        ([1, 2, np.inf], [1, 1, 0], "time must not be missing or infinite"),
        (pd.array([1, None, 3], "Int64"), [1, 1, 0], "time must not be missing"),
        (pd.to_timedelta([1, 2, 3], "D"), [1, 1, 0], "time holds dates or durations"),
        (["1", "2+", "3"], [1, 0, 1], r"time must hold numbers.*2\+"),
        ([1, 2, 3], [0, 0, 0], "no events"),
        ([1, 2, 3], [1, 2, 2], "event must be 1 .* position 1 holds 2"),
        ([1, 2, 3], pd.array([True, None, False], "boolean"), "event must be 1 .* position 1"),
        ([1, 2, 3], ["dead", "alive", "dead"], "event must hold numbers.*dead"),
        ([], [], "time is empty"),
    ],
)
def test_bad_outcomes_are_named(name, time, event, message):
    with pytest.raises(ValueError, match=message):
        TAKERS_OF_OUTCOMES[name](time, event)


def test_lengths_must_match():
    with pytest.raises(ValueError, match=r"event needs one value for each of the 3 patients.*\(2,\)"):
        survival.kaplan_meier([1, 2, 3], [1, 0])


@pytest.mark.parametrize("form", [tuple, np.array, lambda values: pd.Series(values, [7, 5, 6], "Int64")])
def test_any_sequence_will_do(form):
    curve = survival.kaplan_meier(form([3, 1, 2]), form([False, True, True]))
    assert curve["survival"].tolist() == pytest.approx([2 / 3, 1 / 3])
