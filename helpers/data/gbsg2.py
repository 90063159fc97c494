"""The German Breast Cancer Study Group 2 trial, read from the copy that lifelines installs."""

from importlib.metadata import distribution

import pandas as pd


def load_gbsg2() -> tuple[pd.DataFrame, pd.DataFrame]:
    """686 women with node-positive breast cancer (Schumacher et al. 1994), as `X, y`.

    `X` has `horTh` (hormone therapy: no, yes), `age` (years), `menostat` (Pre or Post menopause), `tsize`
    (tumour size, mm), `tgrade` (I < II < III), `pnodes` (positive lymph nodes), and `progrec` and `estrec`
    (progesterone and oestrogen receptor levels). The three text columns are categorical.

    `y` has `time` in days, and `event`: 1 for recurrence or death (299 women), 0 if censored.
    """
    # Locating the file spares the second that importing lifelines takes.
    path = distribution("lifelines").locate_file("lifelines/datasets/gbsg2.csv")
    table = pd.read_csv(
        str(path),
        dtype={
            "horTh": pd.CategoricalDtype(["no", "yes"]),
            "menostat": pd.CategoricalDtype(["Pre", "Post"]),
            "tgrade": pd.CategoricalDtype(["I", "II", "III"], ordered=True),
        },
    ).rename(columns={"cens": "event"})
    return table.drop(columns=["time", "event"]), table[["time", "event"]].copy()
