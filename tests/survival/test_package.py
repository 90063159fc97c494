"""What loads when, the compilation cache, the data and the manual."""

import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from helpers import survival

ROOT = Path(__file__).parents[2]


def output_of(code):
    return subprocess.check_output([sys.executable, "-W", "error", "-c", code], cwd=ROOT, text=True).strip()


def test_curves_and_tests_load_no_heavy_library():
    code = """
import sys
from helpers.survival import brier_score, kaplan_meier, logrank_test
print({"numba", "sklearn", "matplotlib", "lifelines"} & set(sys.modules))
"""
    assert output_of(code) == "set()"


def test_a_second_process_compiles_nothing():
    code = """
from numba.core import event
from helpers import load_gbsg2
from helpers.survival import RandomSurvivalForest
X, y = load_gbsg2()
with event.install_recorder("numba:compile") as compilations:
    RandomSurvivalForest(2, oob_score=True, random_state=0).fit(X, y).predict_survival(X)
print(len(compilations.buffer))
"""
    output_of(code)
    assert output_of(code) == "0"


def test_every_public_name_resolves():
    assert [getattr(survival, name).__name__ for name in dir(survival)] == survival.__all__


def test_gbsg2_has_the_totals_of_the_copy_in_r(gbsg2):
    X, y = gbsg2
    assert X.shape == (686, 8)
    assert X.notna().all(axis=None)
    assert y.sum().to_dict() == {"time": 771_400, "event": 299}
    assert (X.tgrade > "I").sum() == 605


def test_the_manual_runs_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/survival.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    plt.close("all")
    assert names["importance"].idxmax() == "pnodes"
    assert len(pd.read_csv("patients.csv")) == 686
