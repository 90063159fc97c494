"""The figures, claims and thresholds of a4_ensembles. Its data is the same on both editions."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from helpers.checks import a4_ensembles as public

# shap builds its colour maps on import, with calls that Matplotlib plans to retire.
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:shap")
SEEDS = (42, 0, 1, 2, 3)


@pytest.fixture(scope="module")
def lesson(run_lesson):
    return SimpleNamespace(**run_lesson("a4_ensembles")["test_intervals"])


def interval(lesson, y, risk_a, risk_b):
    differences = lesson.paired_bootstrap_auc(y, risk_a, risk_b, 200, np.random.default_rng(lesson.SEED))
    return np.percentile(differences, [2.5, 97.5])


def test_the_reference_forest(lesson):
    risk, y = lesson.val_risks["Random forest"], lesson.y_val
    assert roc_auc_score(y, risk) == pytest.approx(0.865, abs=5e-4)
    assert ((risk[y == 1] >= 0.5).sum(), (risk[y == 0] < 0.5).sum()) == (33, 57)


def test_all_thirty_features_leave_nothing_to_compare():
    model = make_pipeline(StandardScaler(), LogisticRegression())
    assert cross_val_score(model, *load_breast_cancer(return_X_y=True), scoring="roc_auc").mean() > 0.99


def test_averaging_repairs_one_tree_and_barely_leads_the_baseline(lesson):
    auc = {name: roc_auc_score(lesson.y_val, risk) for name, risk in lesson.val_risks.items()}
    assert lesson.candidates["One unlimited tree"].score(lesson.X_train, lesson.y_train) == 1
    assert abs(auc["Bagging"] - auc["Random forest"]) < 0.02
    assert 0 < auc["Random forest"] - auc["Logistic regression"] < 0.04
    forest, tree, baseline = map(
        lesson.val_risks.get, ("Random forest", "One unlimited tree", "Logistic regression")
    )
    assert interval(lesson, lesson.y_val, forest, tree)[0] > 0.1
    low, high = interval(lesson, lesson.y_val, forest, baseline)
    assert low < 0 < high


def test_noise_features_call_for_a_larger_max_features(lesson):
    auc = pd.DataFrame(lesson.results).groupby("option")["auc"].mean()
    assert auc.is_monotonic_increasing and auc[68] > auc[1] + 0.1
    assert hypergeom.pmf(0, 5000, 20, 70) == pytest.approx(0.75, abs=0.01)


def test_out_of_bag_risks_match_the_library_and_undo_the_flattery(lesson):
    assert lesson.is_out.mean() == pytest.approx(0.37, abs=0.01)
    np.testing.assert_allclose(lesson.oob_risk, lesson.forest.oob_decision_function_[:, 1])
    assert lesson.forest.score(lesson.X_train, lesson.y_train) > lesson.forest.oob_score_ + 0.15


def test_the_newton_step_of_the_example_is_two():
    settings = {"max_depth": 1, "learning_rate": 1, "reg_lambda": 0, "min_child_weight": 0}
    X = [[1], [2], [3], [4]]
    model = XGBClassifier(n_estimators=1, n_jobs=1, **settings).fit(X, [0, 0, 1, 1])
    np.testing.assert_allclose(model.predict(X, output_margin=True), [-2, -2, 2, 2], atol=1e-5)


def test_half_the_learning_rate_needs_about_twice_the_rounds():
    fast, slow = (public.xgb_losses({"n_estimators": 200, "learning_rate": rate}) for rate in (0.1, 0.05))
    assert 1.5 < np.argmin(slow) / np.argmin(fast) < 2.7
    assert fast[-1] > min(fast) + 0.02


@pytest.mark.parametrize("patience", [1, 3, 20])
def test_best_round_is_what_xgboost_keeps(lesson, patience):
    settings = {"n_estimators": 80, "learning_rate": 0.3, "max_depth": 1}
    model = XGBClassifier(**settings, early_stopping_rounds=patience, n_jobs=1)
    model.fit(lesson.X_train, lesson.y_train, eval_set=[(lesson.X_val, lesson.y_val)], verbose=False)
    assert lesson.best_round(public.xgb_losses(settings), patience) == model.best_iteration + 1


def test_gini_importance_credits_noise_and_permutation_does_not(lesson):
    assert lesson.noisy_forest.feature_importances_[-1] > 0.03
    assert abs(lesson.shuffled.importances_mean[-1]) < 0.01


def test_enumeration_matches_shap(lesson):
    np.testing.assert_allclose(lesson.yours, lesson.forest_shap.values[lesson.highest], atol=1e-6)
    assert lesson.yours.idxmax() == "concavity error"
    assert lesson.X_val["concavity error"].iloc[lesson.highest] > 0
    assert lesson.forest_shap.base_values[0] == pytest.approx(0.4, abs=0.02)
    assert lesson.val_risks["Random forest"][lesson.missed] < 0.3
    assert lesson.overlap > 0.8


def test_additivity_fails_only_on_a_threshold(lesson):
    assert lesson.additivity_gaps.max() < 0.005
    nudged = lesson.X_val + 1e-5
    explained = lesson.shap.TreeExplainer(lesson.forest, lesson.X_train)(nudged)[:, :, 1]
    rebuilt = explained.base_values + explained.values.sum(axis=1)
    np.testing.assert_allclose(rebuilt, lesson.forest.predict_proba(nudged)[:, 1], atol=1e-6)


def test_both_models_are_plotted_as_probabilities_not_log_odds(lesson):
    rebuilt = lesson.boosted_shap.base_values + lesson.boosted_shap.values.sum(axis=1)
    np.testing.assert_allclose(rebuilt, lesson.val_risks["XGBoost"], atol=1e-5)
    np.testing.assert_allclose(
        lesson.mean_sizes["XGBoost"].sum(), np.abs(lesson.boosted_shap.values).mean(axis=0).sum()
    )
    assert lesson.inflation > 3


def test_the_test_set_cannot_tell_the_ensembles_apart(lesson):
    forest = lesson.test_risks["Random forest"]
    low, high = interval(lesson, lesson.y_test, forest, lesson.test_risks["XGBoost"])
    half_width = np.ptp(interval(lesson, lesson.y_test, forest, np.zeros(114))) / 2
    assert low < 0 < high and (high - low) / 2 < half_width
    assert half_width == pytest.approx(0.08, abs=0.015)
    assert np.sqrt(2) * half_width > 0.1  # How far two independent samples can differ.


def test_the_models_help_only_at_higher_thresholds(lesson):
    best_default = lesson.benefits[["Treat all", "Treat none"]].max(axis=1)
    gain = lesson.benefits[list(lesson.test_risks)].sub(best_default, axis=0)
    assert gain.loc[0.02].max() < 0.005
    assert gain.loc[0.25:0.6].min().min() > 0.02


@pytest.mark.parametrize("seed", SEEDS)
def test_the_forest_bars_separate(seed):
    for settings in ({"min_samples_leaf": 3}, {"min_samples_leaf": 5, "max_features": 4}):
        auc, noise = public.forest_scores({"n_estimators": 200, **settings}, seed)
        assert auc > public.FOREST_AUC + 0.02 and noise < public.FOREST_SEED_NOISE - 0.004
    assert public.forest_scores({"n_estimators": 3}, seed)[0] < public.FOREST_AUC
    assert public.forest_scores({"n_estimators": 100}, seed)[1] > public.FOREST_SEED_NOISE + 0.005


@pytest.mark.parametrize("seed", SEEDS)
def test_the_boosting_bars_separate(seed):
    for settings in (
        {"n_estimators": 28, "learning_rate": 0.1},
        {"n_estimators": 70, "learning_rate": 0.05, "max_depth": 4, "subsample": 0.8},
    ):
        losses = public.xgb_losses(settings, seed)
        assert losses[-1] < min(public.XGB_LOG_LOSS - 0.02, min(losses) + public.XGB_OVERSHOOT)
    assert public.xgb_losses({"n_estimators": 100}, seed)[-1] > public.XGB_LOG_LOSS
