"""IHME's file, as a few made-up rows in its layout."""

import io

import numpy as np
import pandas as pd
import pytest

from helpers.data import autopsies, ihme, tables
from helpers.data.ihme import IHME_FILE, read_ihme

SAMPLE = """\
site,module,gs_text34,g1_05,g1_07a,a1_01_1,word_fever,word_sugar,newid
AP,Adult,Stroke,Male,71,Yes,0,1,1
Dar,Adult,Diabetes,Female,Don't Know,"No, never",2,3,2
Dar,Adult,Road Traffic,Don't Know,,No,1,0,3
UP,Adult,AIDS,2,999,No,0,0,4
Dar,Adult,Stroke,,58.0,No,4,0,5
"""
EXPECTED = pd.DataFrame(
    {
        "site": ["AP", "Dar", "Dar", "UP", "Dar"],
        "gs_text34": ["Stroke", "Diabetes", "Road Traffic", "AIDS", "Stroke"],
        "sex": ["Male", "Female", np.nan, "Female", np.nan],
        "age_years": [71, 999, np.nan, 999, 58],
        "word_fever": [0, 2, 1, 0, 4],
        "word_sugar": [1, 3, 0, 0, 0],
    }
)


def saved(folder, content):
    path = folder / IHME_FILE
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.replace(",", ";"),
        SAMPLE.replace(",", "\t"),
        pd.read_csv(io.StringIO(SAMPLE)).iloc[:, ::-1].to_csv(),
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        "\n" + SAMPLE + ",,,,,,,,\n\n",
        SAMPLE.replace("site,", " Site ,").replace("Stroke", " Stroke\xa0"),
        SAMPLE.replace("'", "’").encode("cp1252"),
    ],
)
def test_the_file_is_read_however_it_was_saved(tmp_path, content):
    pd.testing.assert_frame_equal(read_ihme(saved(tmp_path, content)), EXPECTED)


def test_the_table_survives_being_stored(tmp_path):
    table = read_ihme(saved(tmp_path, SAMPLE))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(table.to_csv(index=False))), table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column site"),
        ("Adult deaths\n" + SAMPLE, "first row"),
        (SAMPLE.replace("word_", "w"), r"no column word_\*"),
        (SAMPLE.replace("word_sugar", "word_fever"), "more than one column word_fever"),
        (SAMPLE.encode("utf-16"), "UTF-16"),
        (SAMPLE.splitlines()[0], "no row has the cause Stroke"),
        (SAMPLE.replace("Diabetes", "Measles"), "child and neonate"),
        (SAMPLE[:-8], "line 6 has 6 values for 9 columns"),
        (SAMPLE.replace("71", "seventy"), "line 2 has 'seventy' in g1_07a"),
        (SAMPLE.replace("71", "-71"), "line 2 has '-71' in g1_07a"),
        (SAMPLE.replace("Male", "M"), "line 2 has 'M' in g1_05"),
        (SAMPLE.replace("No,4", "No,"), "line 6 has '' in word_fever"),
        (SAMPLE.replace("No,4", "No,-4"), "line 6 has '-4' in word_fever"),
        (SAMPLE.replace("UP,", ","), "line 5 has '' in site"),
        (SAMPLE.replace("Dar,Adult,Road", "dar,Adult,Road"), "line 4 has 'dar' in site"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_ihme(saved(tmp_path, content))


def test_an_absent_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="No such file"):
        read_ihme(tmp_path / "absent.csv")
    monkeypatch.setattr(ihme, "MAX_MEGABYTES", 0.0001)
    with pytest.raises(ValueError, match="larger than"):
        read_ihme(saved(tmp_path, SAMPLE))


@pytest.fixture
def handout(tmp_path, monkeypatch):
    """A handout that came without the table."""
    folder = tmp_path / "helpers" / "data" / "handout"
    folder.mkdir(parents=True)
    monkeypatch.setattr("helpers.course_folder.HANDOUT_TABLES", folder)
    monkeypatch.setattr(tables, "HANDOUT_TABLES", folder)
    monkeypatch.setattr(autopsies, "OWN_COPY", tmp_path / IHME_FILE)
    return tmp_path


def test_a_student_is_told_where_to_put_the_file(handout):
    with pytest.raises(tables.MissingTableError, match="Register") as refusal:
        autopsies.load_autopsies()
    assert str(handout / IHME_FILE) in str(refusal.value)


def test_a_student_with_the_file_gets_the_rows_that_the_grader_has(handout):
    table = read_ihme(saved(handout, SAMPLE))
    from_own_copy = autopsies.load_autopsies()
    table.to_csv(tables.HANDOUT_TABLES / "autopsies.csv", index=False)
    for own, stored in zip(from_own_copy, autopsies.load_autopsies(), strict=True):
        pd.testing.assert_frame_equal(own, stored)
    assert [len(part) for part in from_own_copy] == [4, 1]
