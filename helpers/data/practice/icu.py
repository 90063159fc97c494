"""Simulated ICU stays, drawn from summary figures of the real ones. No row is a real person."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers.data.icu import COLUMNS, OUTCOME

STAYS, DEATHS = 4_000, 554
SHARE_FEMALE = 0.44


class Measurement(NamedTuple):
    """Each pair is for survivors, then for deaths. If skewed: a geometric mean, and the SD of the log."""

    mean: tuple[float, float]
    sd: tuple[float, float]
    limits: tuple[float, float]
    missing: tuple[float, float] = (0.017, 0.008)
    skewed: bool = False


NO_BLOOD_GAS = (0.26, 0.145)
MEASUREMENTS = {
    "Age": Measurement((63.8, 71), (18, 17), (18, 90), (0, 0)),
    "Height": Measurement((169.8, 168.7), (11, 11), (133, 205), (0.47, 0.53)),
    "Weight": Measurement((80.8, 76.7), (0.26, 0.29), (35, 210), (0.079, 0.045), skewed=True),
    "HR": Measurement((86.7, 89.8), (14, 17), (45, 140)),
    "Temp": Measurement((37.03, 36.89), (0.54, 0.68), (34.5, 39.5)),
    "PaCO2": Measurement((40.1, 37.9), (0.17, 0.21), (20, 85), NO_BLOOD_GAS, skewed=True),
    "PaO2": Measurement((140, 127), (0.37, 0.37), (38, 450), NO_BLOOD_GAS, skewed=True),
    "pH": Measurement((7.384, 7.376), (0.052, 0.073), (7.1, 7.6), NO_BLOOD_GAS),
    "GCS": Measurement((12.3, 9.6), (3.5, 4.3), (3, 15)),
    "Urine": Measurement((112, 67), (0.62, 0.85), (0, 900), (0.03, 0.03), skewed=True),
    "BUN": Measurement((18.9, 29.6), (0.64, 0.69), (3, 150), skewed=True),
    "Creatinine": Measurement((1.02, 1.35), (0.6, 0.7), (0.2, 12), skewed=True),
    "Glucose": Measurement((131, 142), (0.26, 0.28), (55, 380), (0.031, 0.013), skewed=True),
    "HCO3": Measurement((23.9, 22.3), (3.8, 5), (10, 42)),
    "HCT": Measurement((31.5, 31.3), (4.5, 4.6), (20, 48)),
    "K": Measurement((4.13, 4.16), (0.48, 0.53), (2.8, 6), (0.026, 0.013)),
    "Na": Measurement((138.8, 139.1), (3.8, 5), (122, 158)),
    "Platelets": Measurement((184, 169), (0.48, 0.61), (20, 750), skewed=True),
    "WBC": Measurement((11.1, 11.6), (0.48, 0.7), (0.2, 55), skewed=True),
}
# Among stays with the same outcome. Pairs that are not listed are drawn as unrelated.
CORRELATIONS = {
    "Gender": {"Height": 0.8, "Weight": 0.38, "Creatinine": 0.19},
    "Age": {"Height": -0.24, "Weight": -0.18, "HR": -0.26, "Temp": -0.22, "Urine": -0.25, "BUN": 0.34},
    "Weight": {"Height": 0.45, "PaCO2": 0.17, "Creatinine": 0.16, "K": 0.17},
    "Temp": {"HR": 0.28, "GCS": -0.28, "BUN": -0.22},
    "PaCO2": {"pH": -0.3, "HCO3": 0.7, "K": 0.16},
    "pH": {"Urine": 0.19, "BUN": -0.22, "Creatinine": -0.27, "HCO3": 0.33, "K": -0.34},
    "Urine": {"GCS": 0.19, "BUN": -0.38, "Creatinine": -0.39, "HCO3": 0.19, "K": -0.22},
    "BUN": {"Creatinine": 0.76, "PaO2": -0.18, "HCO3": -0.19, "K": 0.34},
    "Creatinine": {"Age": 0.12, "Height": 0.12, "HCO3": -0.27, "K": 0.36},
    "Platelets": {"WBC": 0.34},
}


def simulate() -> pd.DataFrame:
    random = np.random.RandomState(2012)
    died = (random.permutation(STAYS) < DEATHS).astype("int64")
    scores = _standard_scores(random, died)
    table = pd.DataFrame({OUTCOME: died})
    table["Gender"] = np.where(scores["Gender"] < scores["Gender"].quantile(SHARE_FEMALE), "F", "M")
    table.loc[random.choice(STAYS, 3, replace=False), "Gender"] = np.nan
    # One draw a stay, so that measurements go missing together, as the blood gases do.
    thoroughness = random.uniform(size=STAYS)
    for name, measurement in MEASUREMENTS.items():
        mean, spread = np.take(measurement.mean, died), np.take(measurement.sd, died) * scores[name]
        values = mean * np.exp(spread) if measurement.skewed else mean + spread
        values = values.clip(*measurement.limits).round(0 if name == "Age" else 2)
        table[name] = values.mask(thoroughness < np.take(measurement.missing, died))
    table["Length_of_stay"], table["Survival"] = _later_events(random, died)
    return table[list(COLUMNS)]


def _standard_scores(random: np.random.RandomState, died: np.ndarray) -> pd.DataFrame:
    """Correlated normal scores, with mean 0 and SD 1 among the survivors and among the deaths."""
    names = ["Gender", *MEASUREMENTS]
    pairs = pd.DataFrame(CORRELATIONS).reindex(index=names, columns=names).fillna(0).to_numpy()
    factor = np.linalg.cholesky(pairs + pairs.T + np.eye(len(names)))
    scores = pd.DataFrame(random.standard_normal((STAYS, len(names))) @ factor.T, columns=names)
    groups = scores.groupby(died)
    return (scores - groups.transform("mean")) / groups.transform("std")


def _later_events(random: np.random.RandomState, died: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Days in hospital, and days to death (-1 where none is recorded)."""
    stay = random.lognormal(2.35, 0.7, STAYS).round().clip(3, 300).astype("int64")
    after_discharge = np.ceil(random.lognormal(5.4, 1.5, STAYS)).clip(1, 2_500).astype("int64")
    later_death = np.where(random.uniform(size=STAYS) < 0.27, stay + after_discharge, -1)
    return stay, np.where(died == 1, stay - 1, later_death)
