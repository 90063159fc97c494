from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.utils import concordance_index as lifelines_concordance

from helpers.survival import concordance_index


@pytest.mark.parametrize("column", ["pnodes", "progrec"])
def test_agrees_with_lifelines(months, column):
    expected = lifelines_concordance(months.time, -months[column], months.event)
    assert concordance_index(months.time, months.event, months[column]) == pytest.approx(expected, rel=1e-12)


def test_agrees_with_the_pair_counts_of_r(months):
    concordant, discordant, tied = 78804, 40049, 13960
    expected = (concordant + tied / 2) / (concordant + discordant + tied)
    assert concordance_index(months.time, months.event, months.pnodes) == expected


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(-2, 2)), min_size=1, max_size=15))
def test_equals_a_look_at_every_pair(patients):
    credits = [
        (np.sign(risk - other_risk) + 1) / 2
        for (time, event, risk), (other_time, other_event, other_risk) in permutations(patients, 2)
        if event and (other_time > time or (other_time == time and not other_event))
    ]
    columns = list(zip(*patients, strict=True))
    if credits:
        assert concordance_index(*columns) == pytest.approx(np.mean(credits))
    else:
        with pytest.raises(ValueError, match="undefined|no events"):
            concordance_index(*columns)


def test_counts_more_pairs_than_32_bits_hold():
    time = np.arange(100_000)
    # Only the first patient is misplaced, in 99,999 of the 4,999,950,000 pairs.
    risk = np.r_[-np.inf, -time[1:]]
    assert concordance_index(time, np.ones_like(time), risk) == pytest.approx(1 - 2 / 100_000, rel=1e-12)


@pytest.mark.parametrize(
    ("risk", "message"), [([1, np.nan], "risk must not be missing"), ([[1, 2], [3, 4]], r"shape \(2, 2\)")]
)
def test_bad_risks(risk, message):
    with pytest.raises(ValueError, match=message):
        concordance_index([1, 2], [1, 1], risk)
