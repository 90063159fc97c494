"""The shipped assignments from end to end: each sample class gets the scores that it was made to get."""

import pytest

from tests.support.courses import coursekit, run, unexpected_scores, use_stock_preprocessors
from tests.support.engine import needs_confinement

FLAGSHIP = "a3_risk_models"


def test_the_demo(tmp_path):
    output = coursekit(tmp_path, "demo", "--students", 4)
    assignments = [folder.name for folder in (tmp_path / "demo/source").iterdir()]
    assert len(assignments) == 5
    for assignment in assignments:
        assert unexpected_scores(tmp_path / "demo", assignment) == []
        assert (tmp_path / "demo/feedback/sample-004" / assignment / f"{assignment}.html").is_file()
        assert f"{assignment:<16}sample-004" in output


@needs_confinement
@pytest.mark.parametrize(
    ("stock", "command"),
    [(False, "coursekit grade --full"), (False, "nbgrader autograde"), (True, "nbgrader autograde")],
)
def test_every_way_of_grading_gives_the_expected_scores(course, stock, command):
    coursekit(course, "build", FLAGSHIP)
    coursekit(course, "simulate", FLAGSHIP, "--students", 2, "--seed", 5)
    if stock:
        use_stock_preprocessors(course)
    run(course, *command.split(), FLAGSHIP)
    assert (course / ".coursekit/results").is_dir() != stock
    assert unexpected_scores(course, FLAGSHIP) == []
