"""Verbal autopsies of adults: what relatives said, as word counts, and the cause that records gave."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.course_folder import in_handout
from helpers.data.autopsy_codebook import CAUSES, WORD_PREFIX
from helpers.data.ihme import IHME_FILE, read_ihme
from helpers.data.tables import MissingTableError, read_table

TEST_SHARE = 0.2
# IHME's terms keep its data out of handouts, so each student puts a copy beside the notebook.
OWN_COPY = Path(__file__).parents[2] / IHME_FILE


def load_autopsies() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The development rows (80%) and the test rows (20%): the same random split on every call.

    One row is one death. The study edition has 7,580, from six sites of the Population Health Metrics
    Research Consortium (Flaxman et al. 2018, doi:10.12688/gatesopenres.12812.1). The practice edition has
    as many, all simulated.

    `site`       where the person died
    `cause`      the outcome: "Stroke", "Diabetes" or "Other"
    `gs_text34`  the gold-standard cause that it comes from, one of 34
    `sex`        "Male", "Female" or missing
    `age_years`  age at death; 999 stands for "don't know", and a few are missing
    `word_*`     how often the narrative uses that word
    """
    table = _whole_table()
    causes = table["gs_text34"]
    table.insert(1, "cause", causes.mask(~causes.isin(CAUSES), "Other"))
    order = np.random.RandomState(0).permutation(len(table))
    test, development = np.split(order, [round(TEST_SHARE * len(table))])
    return table.take(development).reset_index(drop=True), table.take(test).reset_index(drop=True)


def word_counts(deaths: pd.DataFrame) -> np.ndarray:
    """The `word_*` columns as a matrix with a row for each death, in the table's order."""
    return deaths.loc[:, deaths.columns.str.startswith(WORD_PREFIX)].to_numpy(dtype=np.float32)


def _whole_table() -> pd.DataFrame:
    try:
        return read_table("autopsies")
    except MissingTableError:
        if not in_handout():
            raise
    if not OWN_COPY.is_file():
        raise MissingTableError(
            "This course uses IHME's verbal autopsy data, which may not be passed on. Register at "
            f"ghdx.healthdata.org, download the PHMRC adult file, and save it as {OWN_COPY}"
        )
    return _read_own_copy(OWN_COPY, OWN_COPY.stat().st_mtime_ns).copy()


@cache
def _read_own_copy(path: Path, modified: int) -> pd.DataFrame:
    return read_ihme(path)
