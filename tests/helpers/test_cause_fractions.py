import numpy as np
import pytest

from helpers import expected_csmf_accuracy

CAUSES = ["Stroke", "Diabetes", "Other"]


def test_perfect_predictions_score_one():
    assert expected_csmf_accuracy(CAUSES * 2, CAUSES * 2) == pytest.approx(1)


def test_it_agrees_with_resampling_large_test_sets():
    rng = np.random.default_rng(0)
    true = np.repeat([0, 1, 2], [30, 20, 150])
    predicted = np.where(rng.random(200) < 0.4, true, rng.choice(3, 200, p=[0.1, 0.2, 0.7]))
    scores = []
    for mix in rng.dirichlet([1, 1, 1], 1000):
        rows = rng.choice(200, 2000, p=(mix / np.bincount(true))[true])
        actual, estimate = (np.bincount(labels[rows], minlength=3) / 2000 for labels in (true, predicted))
        scores.append(1 - np.abs(actual - estimate).sum() / (2 * (1 - actual.min())))
    names = np.array(CAUSES)
    assert expected_csmf_accuracy(names[true], names[predicted]) == pytest.approx(np.mean(scores), abs=0.02)


@pytest.mark.parametrize(
    ("true", "predicted", "cause"),
    [
        (CAUSES, CAUSES[:2], "same length"),
        (CAUSES, ["Stroke", "AIDS", "Other"], "must be one of"),
        (["Stroke", "Other"], ["Stroke", "Other"], "each of the three"),
        ([], [], "each of the three"),
    ],
)
def test_bad_input_is_refused_with_its_cause(true, predicted, cause):
    with pytest.raises(ValueError, match=cause):
        expected_csmf_accuracy(true, predicted)
