"""Stays in intensive care, and death in hospital."""

import numpy as np
import pandas as pd

from helpers.data.tables import read_table

OUTCOME = "In-hospital_death"
KNOWN_AT_HOUR_48 = (
    *("Age", "Gender", "Height", "Weight", "HR", "Temp", "PaCO2", "PaO2", "pH", "GCS", "Urine", "BUN"),
    *("Creatinine", "Glucose", "HCO3", "HCT", "K", "Na", "Platelets", "WBC"),
)
KNOWN_LATER = ("Length_of_stay", "Survival")
COLUMNS = (*KNOWN_AT_HOUR_48, *KNOWN_LATER, OUTCOME)


def load_icu() -> pd.DataFrame:
    """4,000 ICU stays, one a row, in a fixed shuffled order; 554 ended with death in hospital.

    The outcome is `In-hospital_death` (1 died, 0 survived), to be predicted at hour 48. Each measurement is
    its mean over the first 48 hours, or NaN if it was never recorded. Gender is "F" or "M".
    `Length_of_stay` and `Survival` are known only later, so they are never predictors.

    The study edition is set A of the PhysioNet/Computing in Cardiology Challenge 2012 (Silva et al. 2012,
    Computing in Cardiology 39:245-248). The practice edition is simulated.
    """
    stays = read_table("icu")
    return stays.iloc[np.random.RandomState(0).permutation(len(stays))].reset_index(drop=True)
