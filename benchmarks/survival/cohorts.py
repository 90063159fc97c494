"""The benchmark's data, each as `X, y`. Only complete rows are kept, as randomForestSRC does by default."""

import subprocess
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import datasets

from helpers.data.gbsg2 import load_gbsg2

Cohort = tuple[pd.DataFrame, pd.DataFrame]


def nhanes(folder: Path) -> Cohort:
    X = pd.read_csv(folder / "NHANESI_subset_X.csv", index_col=0)
    years = pd.read_csv(folder / "NHANESI_subset_y.csv", index_col=0)["y"]
    return _complete(X, years.abs(), years > 0)


def real_cohorts(nhanes_folder: Path, rscript: str) -> Iterator[tuple[str, Cohort]]:
    """Tables from lifelines and from R's survival package, with their baseline features only."""

    def from_r(name: str) -> pd.DataFrame:
        command = [rscript, "-e", f"write.csv(survival::{name}, row.names = FALSE)"]
        return pd.read_csv(StringIO(subprocess.check_output(command, text=True)))

    table = from_r("veteran")
    yield "Veterans' lung cancer", _complete(table.drop(columns=["time", "status"]), table.time, table.status)
    table = from_r("pbc")
    X = table.drop(columns=["id", "time", "status"])
    yield "Mayo biliary cholangitis", _complete(X, table.time, table.status == 2)
    table = datasets.load_lung()
    yield (
        "NCCTG lung cancer",
        _complete(table.drop(columns=["inst", "time", "status"]), table.time, table.status),
    )
    yield "GBSG2", load_gbsg2()
    table = from_r("rotterdam")
    X = table.drop(columns=["pid", "rtime", "recur", "dtime", "death"])
    yield "Rotterdam breast cancer", _complete(X, table.dtime, table.death)
    table = from_r("flchain")
    X = table.drop(columns=["futime", "death", "chapter"])
    yield "Free light chain", _complete(X, table.futime, table.death)
    yield "NHANES I", nhanes(nhanes_folder)


def simulated(n_rows: int) -> Cohort:
    """Fourteen measurements and four flags, five of which matter; up to ten years' follow-up, in days."""
    random = np.random.default_rng(0)
    x = np.c_[random.normal(size=(n_rows, 14)).round(2), random.integers(2, size=(n_rows, 4))]
    log_hazard = x[:, 0] + 0.5 * x[:, 1] * x[:, 2] + 0.5 * np.abs(x[:, 3]) + 0.5 * x[:, 14]
    failure = random.exponential(6000 * np.exp(-log_hazard))
    censoring = random.uniform(0, 3650, n_rows)
    return _complete(pd.DataFrame(x), np.ceil(np.minimum(failure, censoring)), failure <= censoring)


def shuffled(cohort: Cohort, seed: int) -> Cohort:
    X, y = cohort
    order = np.random.default_rng(seed).permutation(len(X))
    return X.iloc[order], y.iloc[order]


def _complete(X: pd.DataFrame, time: pd.Series | np.ndarray, event: pd.Series | np.ndarray) -> Cohort:
    y = pd.DataFrame({"time": time, "event": event.astype(int)}, index=X.index)
    complete = X.notna().all(axis="columns")
    return X[complete], y[complete]
