"""The Wisconsin diagnostic breast cancer data, made hard on purpose."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

FEATURES = [
    "mean symmetry",
    "compactness error",
    "concavity error",
    "smoothness error",
    "texture error",
    "fractal dimension error",
    "symmetry error",
    "mean fractal dimension",
]
TRAINING_ROWS = 100
SEED = 42


@dataclass(frozen=True)
class Patients:
    """Standardised features, and outcomes in the same order: 1 is malignant and 0 is benign."""

    X: pd.DataFrame
    y: np.ndarray


@dataclass(frozen=True)
class Splits:
    train: Patients
    validation: Patients
    test: Patients


def load_breast_cancer_splits() -> Splits:
    """Real fine-needle aspirates of breast masses: 100 training, 114 validation and 114 test patients.

    The outcome is the diagnosis, with **1 for malignant**, the reverse of scikit-learn's coding. Only 8 of
    the 30 features are kept, and none of the strongest. They are standardised on the 341 rows from which
    the training patients are drawn. Each frame's index is the row number in scikit-learn's table.

    Street, Wolberg and Mangasarian 1993, "Nuclear feature extraction for breast tumor diagnosis".
    """
    features, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    # Stratified on the original labels: flipping them first would deal the rows differently.
    pool, rest = train_test_split(features[FEATURES], test_size=0.4, stratify=benign, random_state=SEED)
    validation, test = train_test_split(rest, test_size=0.5, stratify=benign[rest.index], random_state=SEED)
    train = pool.iloc[np.random.default_rng(SEED).choice(len(pool), TRAINING_ROWS, replace=False)]

    def patients(rows: pd.DataFrame) -> Patients:
        return Patients((rows - pool.mean()) / pool.std(ddof=0), 1 - benign[rows.index].to_numpy())

    return Splits(patients(train), patients(validation), patients(test))
