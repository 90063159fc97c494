"""Read IHME's release of the PHMRC adult verbal autopsies into the course's `autopsies` table."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.data.autopsy_codebook import CAUSES, SEXES, UNKNOWN_AGE, WORD_PREFIX

IHME_FILE = "IHME_PHMRC_VA_DATA_ADULT_Y2013M09D11_0.csv"
MAX_MEGABYTES = 100
_SEX, _AGE = "g1_05", "g1_07a"
_NO_ANSWER = r"don.?t know|refused( to answer)?"
_EMPTY = ("", "na")
_OLDEST = 130


def read_ihme(path: str | Path) -> pd.DataFrame:
    """Site, cause, sex, age and every `word_*` count of IHME's adult CSV, with the rows in the file's order.

    An age of "Don't Know" or "Refused to Answer" becomes 999, and an empty one stays missing. The symptom
    columns are left out. Raises ValueError, naming the cause, for any other file or a damaged value.
    """
    try:
        return _table(_cells(Path(path)))
    except (ValueError, OSError, csv.Error) as error:
        raise ValueError(f"{path} cannot be read as IHME's adult verbal autopsy CSV: {error}") from error


def _cells(path: Path) -> pd.DataFrame:
    """The wanted columns as text, indexed by line number."""
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ValueError(f"it is larger than {MAX_MEGABYTES} MB.")
    # The wanted columns are ASCII, so a stray byte in another one does no harm.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError("it is a workbook, an archive or UTF-16 text. Unpack it, or save it as CSV UTF-8.")
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.count), strict=True)
    rows = {line: row for line, row in enumerate(reader, 1) if any(map(str.strip, row))}
    header = [name.strip().lower() for name in rows.pop(min(rows, default=0), [])]
    words = sorted(name for name in header if name.startswith(WORD_PREFIX))
    wanted = ["site", "gs_text34", _SEX, _AGE, *words]
    if absent := [name for name in wanted if name not in header] + ([] if words else ["word_*"]):
        raise ValueError(
            f"its first row has no column {', '.join(absent)}. That row must hold IHME's column names."
        )
    if repeated := [name for name in wanted if header.count(name) > 1]:
        raise ValueError(f"it has more than one column {repeated[0]}.")
    for line, row in rows.items():
        if len(row) != len(header):
            raise ValueError(f"line {line} has {len(row)} values for {len(header)} columns.")
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype=object)[wanted]


def _table(cells: pd.DataFrame) -> pd.DataFrame:
    people = cells[["site", "gs_text34"]].map(lambda text: " ".join(text.split()))
    for _, column in people.items():
        _refuse(column, column == "", "a name")
        usual = column.groupby(column.str.lower()).transform(lambda spellings: spellings.mode().iloc[0])
        _refuse(column, column != usual, "spelled as in the other rows")
    if absent := [cause for cause in CAUSES[:2] if cause not in set(people["gs_text34"])]:
        raise ValueError(f"no row has the cause {absent[0]}. The child and neonate files will not do.")
    people = people.assign(sex=_sexes(cells[_SEX]), age_years=_ages(cells[_AGE]))
    words = pd.DataFrame({name: _counts(cells[name]) for name in cells if name.startswith(WORD_PREFIX)})
    return people.join(words).reset_index(drop=True)


def _sexes(column: pd.Series) -> pd.Series:
    spellings = {str(key).lower(): sex for code, sex in SEXES.items() for key in (code, sex)}
    answers = _plain(column)
    readable = answers.isin([*spellings, *_EMPTY, "8", "9"]) | answers.str.fullmatch(_NO_ANSWER)
    _refuse(column, ~readable, 'Male, Female, "Don\'t Know" or empty')
    return answers.map(spellings)


def _ages(column: pd.Series) -> pd.Series:
    answers = _plain(column)
    ages = pd.to_numeric(answers, errors="coerce").astype(float)
    ages = ages.mask(answers.str.fullmatch(_NO_ANSWER), UNKNOWN_AGE)
    readable = ages.between(0, _OLDEST) | (ages == UNKNOWN_AGE) | answers.isin(_EMPTY)
    _refuse(column, ~readable, 'an age in years, "Don\'t Know" or empty')
    return ages


def _counts(column: pd.Series) -> pd.Series:
    # A column holds few distinct values, and converting each once keeps five million cells quick.
    positions, distinct = pd.factorize(column)
    counts = pd.to_numeric(distinct, errors="coerce").to_numpy(dtype=float)[positions]
    _refuse(column, ~((counts >= 0) & (counts < 1e6) & (counts == np.floor(counts))), "a count")
    return pd.Series(counts.astype(np.int64), index=column.index)


def _plain(column: pd.Series) -> pd.Series:
    return column.str.split().str.join(" ").str.lower()


def _refuse(column: pd.Series, wrong: pd.Series | np.ndarray, wanted: str) -> None:
    if wrong.any():
        line = column.index[wrong][0]
        raise ValueError(f"line {line} has {column[line][:40]!r} in {column.name}, which must be {wanted}.")
