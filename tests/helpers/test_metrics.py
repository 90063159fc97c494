"""The C-index."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from helpers import cindex

PEOPLE = st.lists(st.tuples(st.integers(0, 1), st.integers(-4, 4)), min_size=2, max_size=30).filter(
    lambda people: len({outcome for outcome, _ in people}) == 2
)


@given(PEOPLE)
def test_it_is_the_share_of_concordant_pairs_with_ties_as_half(people):
    credit = [(a > b) + (a == b) / 2 for died, a in people if died for other, b in people if not other]
    assert cindex(*zip(*people, strict=True)) == sum(credit) / len(credit)


@given(PEOPLE)
def test_only_the_order_of_scores_matters(people):
    y, scores = np.array(people).T
    assert cindex(y, np.exp(scores)) == cindex(y[::-1], scores[::-1]) == cindex(y, scores)
    assert cindex(y, -scores) == pytest.approx(1 - cindex(y, scores))


def test_it_equals_the_area_under_the_roc_curve():
    random = np.random.default_rng(0)
    y = random.integers(2, size=200_000)
    scores = (y + random.normal(size=len(y))).round(2)
    assert cindex(y, scores) == pytest.approx(roc_auc_score(y, scores), abs=1e-12)


@pytest.mark.parametrize(
    ("y", "scores"),
    [
        (pd.Series([False, True], index=[1, 0]), pd.Series([0.1, 0.9])),
        (pd.Series([0, 1], dtype="Int64"), [False, True]),
        ([0.0, 1.0], [-np.inf, np.inf]),
        ([0, 1], [2**60, 2**60 + 1]),
    ],
)
def test_any_container_is_read_by_position(y, scores):
    assert cindex(y, scores) == 1


@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([1, 1], [0.1, 0.2], "both outcomes"),
        ([], [], "both outcomes"),
        ([0, 1], [0.1], "2 values but scores has 1"),
        ([0, 1], [0.1, np.nan], "scores has NaN"),
        ([0, None], [0.1, 0.2], "y_true has NaN"),
        ([1, 2], [0.1, 0.2], "only 0 and 1, but holds 2"),
        (["dead", "alive"], [0.1, 0.2], "y_true must hold numbers"),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], r"take \[:, 1\]"),
    ],
)
def test_an_undefined_case_names_its_cause(y, scores, cause):
    with pytest.raises(ValueError, match=cause):
        cindex(y, scores)
