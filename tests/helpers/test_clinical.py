import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import decision_curve, print_metrics

Y, RISK = [1, 1, 0, 0, 0], [0.9, 0.2, 0.6, 0.1, 0.1]


def test_metrics_count_a_risk_at_the_threshold_as_positive(capsys):
    print_metrics(Y, RISK, threshold=0.2, name="Forest")
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == [
        "Forest, positive at a risk of 0.2 or more",
        "AUC 0.833",
        "Sensitivity 1.000 (2 of 2)",
        "Specificity 0.667 (2 of 3)",
        "PPV 0.667 (2 of 3)",
        "NPV 1.000 (2 of 2)",
        "Prevalence 0.400 (2 of 5)",
    ]


def test_a_figure_about_nobody_is_undefined(capsys):
    print_metrics([0, 0], [0.1, 0.2])
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if "undefined" in line] == ["AUC", "Sensitivity", "PPV"]


def test_a_decision_curve_worked_by_hand():
    curve = decision_curve(pd.Series(Y, index=[9, 7, 5, 3, 1]), {"Forest": pd.Series(RISK)}, [0.2, 0.5])
    assert list(curve) == ["Forest", "Treat all", "Treat none"]
    np.testing.assert_allclose(curve, [[0.35, 0.25, 0], [0, -0.2, 0]], atol=1e-12)


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=1, max_size=20))
def test_no_policy_beats_perfect_foresight(patients):
    y, risk = zip(*patients, strict=True)
    curve = decision_curve(y, {"Model": risk, "Perfect": y})
    np.testing.assert_allclose(curve["Perfect"], np.mean(y))
    assert curve.le(curve["Perfect"], axis=0).all(axis=None)


@pytest.mark.parametrize(
    ("y", "risk", "cause"),
    [
        ([1, 2], [0.1, 0.2], "each 0 or 1"),
        (["benign", "malignant"], [0.1, 0.2], "each 0 or 1"),
        ([], [], "one or more"),
        ([0, 1], [0.1], "2 outcomes"),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], "predict_proba"),
        ([0, 1], [-1.2, 3.0], "probabilities"),
        ([0, 1], [0.1, np.nan], "none missing"),
    ],
)
def test_bad_patients_are_refused_with_the_cause(y, risk, cause):
    with pytest.raises(ValueError, match=cause):
        print_metrics(y, risk)
    with pytest.raises(ValueError, match=cause):
        decision_curve(y, {"Model": risk})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: print_metrics(Y, RISK, threshold=20), "from 0 to 1"),
        (lambda: decision_curve(Y, {"Model": RISK}, [1.0]), "below 1"),
        (lambda: decision_curve(Y, RISK), "must be a dict"),
        (lambda: decision_curve(Y, {"Treat all": RISK}), "another name"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
