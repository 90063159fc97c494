"""Runs our forest, or a peer's, on one thread with the same data and settings."""

import argparse
import math
import os
import pickle
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import best_time

from helpers.survival import RandomSurvivalForest

HERE = Path(__file__).parent
LEAF_SIZE = 15


@dataclass(frozen=True)
class Job:
    """Train on the first `training_rows` patients; predict the others' risk, and survival at `times`."""

    X: pd.DataFrame
    y: pd.DataFrame
    training_rows: int
    times: np.ndarray
    trees: int
    seed: int = 0
    repeat_for: float = 0

    @property
    def candidates(self) -> int:
        return math.ceil(math.sqrt(self.X.shape[1]))

    def forest(self) -> RandomSurvivalForest:
        return RandomSurvivalForest(
            self.trees, max_features=self.candidates, min_samples_leaf=LEAF_SIZE, random_state=self.seed
        )

    def training_data(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.X[: self.training_rows], self.y[: self.training_rows]


@dataclass(frozen=True)
class Run:
    risk: np.ndarray
    survival: np.ndarray
    fit_seconds: float
    predict_seconds: float
    leaves: float
    size: int
    version: str = ""


@dataclass(frozen=True)
class Peer:
    name: str
    command: tuple[str | Path, ...]
    forest: str = ""
    sampling: str = ""

    def run(self, job: Job, time_limit: float | None = None) -> Run:
        """Only the peer's own calls are timed, not its start or the files that carry the data."""
        settings = {
            "forest": self.forest,
            "sampling": self.sampling,
            "training_rows": job.training_rows,
            "trees": job.trees,
            "candidates": job.candidates,
            "leaf_size": LEAF_SIZE,
            "seed": job.seed,
            "repeat_for": job.repeat_for,
        }
        features = job.X.set_axis([f"x{number}" for number in range(job.X.shape[1])], axis="columns")
        with TemporaryDirectory() as name:
            folder = Path(name)
            pd.DataFrame([settings]).to_csv(folder / "job.csv", index=False)
            features.join(job.y).to_csv(folder / "patients.csv", index=False)
            pd.DataFrame({"time": job.times}).to_csv(folder / "times.csv", index=False)
            one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            subprocess.run([*self.command, folder], check=True, env=one_thread, timeout=time_limit)
            predictions = pd.read_csv(folder / "predictions.csv").to_numpy()
            measures = pd.read_csv(folder / "measures.csv").iloc[0].to_dict()
        return Run(predictions[:, 0], predictions[:, 1:], **measures)


def run_ours(job: Job) -> Run:
    X_train, y_train = job.training_data()
    X_test = job.X[job.training_rows :]
    fit_seconds, forest = best_time(lambda: job.forest().fit(X_train, y_train), job.repeat_for)
    predict_seconds, (risk, survival) = best_time(
        lambda: (forest.predict(X_test), forest.predict_survival(X_test, job.times)), job.repeat_for
    )
    return Run(
        risk, survival, fit_seconds, predict_seconds, forest.n_leaves_.mean(), len(pickle.dumps(forest))
    )


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "nhanes", type=Path, help="the folder of NHANESI_subset_X.csv and NHANESI_subset_y.csv"
    )
    parser.add_argument(
        "--rscript", default="Rscript", help="an Rscript with randomForestSRC, ranger and survival"
    )
    parser.add_argument("--sksurv-python", required=True, help="a Python with scikit-survival")
    return parser.parse_args()


def find_peers(arguments: argparse.Namespace) -> dict[str, Peer]:
    r = (arguments.rscript, HERE / "peer.R")
    return {
        # Its default draws 63.2% of the rows without replacement, which is quicker than a bootstrap.
        "rfsrc": Peer("randomForestSRC", r, "rfsrc", "swor"),
        "rfsrc_bootstrap": Peer("randomForestSRC, bootstrap", r, "rfsrc", "swr"),
        "ranger": Peer("ranger", r, "ranger"),
        "sksurv": Peer("scikit-survival", (arguments.sksurv_python, HERE / "peer.py")),
    }


def print_header(*columns: str) -> None:
    print()
    print_row(*columns)
    print("|" + "---|" * len(columns))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
