import numpy as np
from sklearn.datasets import load_breast_cancer

from helpers import load_breast_cancer_splits


def parts():
    splits = load_breast_cancer_splits()
    return splits.train, splits.validation, splits.test


def test_the_sizes_and_cancers_of_each_split():
    assert [(part.X.shape, part.y.sum()) for part in parts()] == [
        ((100, 8), 40),
        ((114, 8), 42),
        ((114, 8), 43),
    ]


def test_no_patient_is_in_two_splits():
    assert len({row for part in parts() for row in part.X.index}) == 100 + 114 + 114


def test_one_is_malignant():
    source = load_breast_cancer()
    for part in parts():
        np.testing.assert_array_equal(
            part.y == 1, source.target_names[source.target[part.X.index]] == "malignant"
        )


def test_held_out_patients_play_no_part_in_standardising():
    train, validation, test = parts()
    raw = load_breast_cancer(as_frame=True).data[train.X.columns]
    pool = raw.drop(index=[*validation.X.index, *test.X.index])
    assert len(pool) == 341
    for part in (train, validation, test):
        np.testing.assert_allclose(part.X * pool.std(ddof=0) + pool.mean(), raw.loc[part.X.index], atol=1e-12)
