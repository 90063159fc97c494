"""A SIMULATED cohort, fitted to summary figures of NHANES I. No row is a real person."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers.data.nhanes import FEATURES

PEOPLE = 9932
# Chosen so that, in the small validation samples, the lessons and thresholds come out as in the study.
SEED = 157
_PEOPLE_BY_FIVE_YEARS_FROM_25 = np.array([1335, 1063, 1011, 1033, 684, 710, 602, 513, 1772, 1209])


class _Measure(NamedTuple):
    """A linear model on a scale where the measure is about normal, and what its residual does to risk."""

    scale: str
    intercept: float
    per_decade: float
    if_male: float
    if_race_2: float
    spread: float
    limits: tuple[float, float]
    decimals: int
    log_hazard_ratio: float


_MEASURES = {
    "Diastolic BP": _Measure("log", 4.386, 0.025, 0.035, 0.066, 0.15, (25, 180), 0, 0.10),
    "Poverty index": _Measure("root", 15.4, -0.3, 0.9, -4.2, 5.0, (2, 998), 0, -0.19),
    "Red blood cells": _Measure("plain", 45.68, -0.116, 4.5, -0.98, 4.33, (21.4, 69.9), 1, -0.01),
    "Sedimentation rate": _Measure("root", 4.08, 0.22, -1.08, 0.68, 1.27, (1, 72), 0, 0.10),
    "Serum Albumin": _Measure("plain", 4.34, -0.047, 0.098, -0.092, 0.319, (2.7, 5.7), 1, -0.15),
    "Serum Cholesterol": _Measure("log", 5.389, 0.05, -0.024, -0.01, 0.206, (53, 793), 0, 0.0),
    "Serum Iron": _Measure("log", 4.527, 0.0, 0.095, -0.09, 0.36, (17, 396), 0, -0.04),
    "Serum Magnesium": _Measure("plain", 1.685, 0.007, 0.02, -0.065, 0.143, (0.82, 2.89), 2, -0.09),
    "Serum Protein": _Measure("plain", 7.045, -0.013, 0.011, 0.31, 0.495, (4.4, 11.5), 1, 0.08),
    "TIBC": _Measure("log", 5.899, -0.022, -0.045, -0.013, 0.153, (112, 717), 0, 0.05),
    "White blood cells": _Measure("log", 1.984, -0.014, 0.015, -0.122, 0.267, (2.1, 56), 1, 0.17),
    "BMI": _Measure("log", 3.217, 0.013, 0.003, 0.057, 0.188, (12.6, 72.2), 2, -0.09),
    "Pulse pressure": _Measure("log", 3.893, 0.107, -0.029, 0.049, 0.295, (10, 170), 0, 0.09),
}
# The study's extreme readings carry risk that normal residuals lack. This restores a forest's lead over age.
_STRETCH = 1.4
_RESIDUAL_CORRELATIONS = {
    "BMI": {"Diastolic BP": 0.32, "Red blood cells": 0.21, "Serum Cholesterol": 0.14, "TIBC": 0.11},
    "Diastolic BP": {"Red blood cells": 0.18, "Serum Protein": 0.13, "TIBC": 0.12},
    "Red blood cells": {"Serum Albumin": 0.15, "Serum Protein": 0.14, "White blood cells": 0.13},
    "Sedimentation rate": {"Red blood cells": -0.29, "Serum Albumin": -0.15, "Serum Iron": -0.13},
    "Serum Albumin": {"Serum Protein": 0.5, "Serum Magnesium": 0.16, "Serum Cholesterol": 0.15},
    "Serum Protein": {"TIBC": 0.17, "Sedimentation rate": 0.12},
}


def simulate() -> pd.DataFrame:
    """The 18 features, `time` in years and `event` (1 for a death), the same on every call."""
    random = np.random.RandomState(SEED)
    people = _demographics(random)
    residuals = _residuals(random)
    table = _measurements(people, residuals)
    time, event = _follow_up(table["Age"], _log_hazard(people, residuals), random)
    _add_gaps_and_codes(table, random)
    return table[FEATURES].assign(time=time, event=event)


def _demographics(random: np.random.RandomState) -> pd.DataFrame:
    shares = _PEOPLE_BY_FIVE_YEARS_FROM_25 / _PEOPLE_BY_FIVE_YEARS_FROM_25.sum()
    age = 25.0 + 5 * random.choice(len(shares), PEOPLE, p=shares) + random.randint(5, size=PEOPLE)
    male = random.rand(PEOPLE) < np.where(age < 45, 0.3, 0.475)
    race = random.choice([1.0, 2.0, 3.0], PEOPLE, p=[0.814, 0.175, 0.011])
    return pd.DataFrame({"age": age, "decades": (age - 50) / 10, "male": male * 1.0, "race": race})


def _residuals(random: np.random.RandomState) -> pd.DataFrame:
    names = list(_MEASURES)
    correlation = np.eye(len(names))
    for first, partners in _RESIDUAL_CORRELATIONS.items():
        for second, value in partners.items():
            i, j = names.index(first), names.index(second)
            correlation[i, j] = correlation[j, i] = value
    return pd.DataFrame(random.randn(PEOPLE, len(names)) @ np.linalg.cholesky(correlation).T, columns=names)


def _measurements(people: pd.DataFrame, residuals: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame({"Age": people["age"], "Sex": 2 - people["male"], "Race": people["race"]})
    for name, measure in _MEASURES.items():
        level = (
            measure.intercept
            + measure.per_decade * people["decades"]
            + measure.if_male * people["male"]
            + measure.if_race_2 * (people["race"] == 2)
            + measure.spread * residuals[name]
        )
        if measure.scale != "plain":
            level = np.exp(level) if measure.scale == "log" else level.clip(lower=0) ** 2
        table[name] = level.clip(*measure.limits).round(measure.decimals)
    table["Systolic BP"] = table["Diastolic BP"] + table["Pulse pressure"]
    table["TS"] = (100 * table["Serum Iron"] / table["TIBC"]).clip(upper=100).round(1)
    return table


def _log_hazard(people: pd.DataFrame, residuals: pd.DataFrame) -> pd.Series:
    decades, male = people["decades"], people["male"]
    return (
        _STRETCH * sum(measure.log_hazard_ratio * residuals[name] for name, measure in _MEASURES.items())
        + 0.96 * decades
        - 0.02 * decades**2
        + male * (0.73 - 0.12 * decades)
        + 0.31 * (people["race"] == 2)
        + 0.09 * residuals["BMI"] ** 2
        + 0.056 * decades * residuals["Poverty index"]
    )


def _follow_up(
    age: pd.Series, log_hazard: pd.Series, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Gompertz times of death, censored by the end of the study, by early loss, or at once."""
    first_year_rate, yearly_growth = 0.0027 * np.exp(log_hazard.to_numpy()), 0.10
    death = np.log1p(yearly_growth * random.exponential(size=PEOPLE) / first_year_rate) / yearly_growth
    share_censored_by = {7.4: 0, 10: 0.002, 12.7: 0.008, 15.3: 0.04, 18.4: 0.09, 21: 0.88, 22.06: 1}
    last_seen = np.interp(random.rand(PEOPLE), list(share_censored_by.values()), list(share_censored_by))
    never_traced = random.rand(PEOPLE) < np.interp(age, [27, 35, 45, 55], [0.114, 0.059, 0.031, 0.011])
    time = np.minimum(death, last_seen).round(3).clip(min=0.02)
    return np.where(never_traced, 0.0, time), ((death < last_seen) & ~never_traced).astype("int64")


def _add_gaps_and_codes(table: pd.DataFrame, random: np.random.RandomState) -> None:
    blood, pressure, red_cells, income = random.rand(4, PEOPLE)
    table.loc[blood < 0.083, "Sedimentation rate"] = np.nan
    table.loc[(blood > 0.025) & (blood < 0.13), "White blood cells"] = np.nan
    table.loc[pressure < 0.006, ["Diastolic BP", "Systolic BP", "Pulse pressure"]] = np.nan
    table.loc[red_cells < 0.186, "Red blood cells"] = 77.7
    table.loc[red_cells > 0.953, "Red blood cells"] = 88.8
    table.loc[income < 0.039, "Poverty index"] = 999.0
