"""What every command owes its user: help, a clear error and no loss."""

import subprocess
import sys

import pytest
from click.testing import CliRunner

from autograder.cli import main
from tests.support.courses import coursekit, grades, hand_in, released
from tests.support.engine import needs_confinement


@pytest.mark.parametrize("name", main.commands)
def test_each_command_has_help(name):
    assert main.commands[name].help
    assert main.commands[name].get_usage(main.make_context("coursekit", [name])).startswith("Usage")
    assert f"  {name} " in CliRunner().invoke(main, ["--help"]).output


@pytest.mark.parametrize("module", ["helpers", "autograder.cli"])
def test_importing_loads_no_heavy_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pandas", "sklearn", "nbgrader", "distributed"} & set(loaded)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["grade", "a9"], "There is no assignment 'a9'"),
        (["grade", "tiny", "--unconfined"], "There is no submission"),
        (["grade", "a1_icu", "--unconfined"], "Run `coursekit build a1_icu`"),
        (["simulate", "a1_icu"], "Run `coursekit build a1_icu`"),
        (["new", "tiny"], "already has"),
        (["new", "Week 1"], "small letters"),
        (["init", "."], "not an empty folder"),
        (["demo", "."], "not an empty folder"),
    ],
)
def test_a_users_error_is_one_clear_message(built_course, args, message):
    assert message in coursekit(built_course, *args, status=1)


def test_outside_a_course(tmp_path):
    assert "not inside a course" in coursekit(tmp_path, "build", status=1)


@needs_confinement
def test_a_sample_class_can_be_removed_and_never_joins_a_real_one(course):
    coursekit(course, "simulate", "tiny", "--students", 3)
    coursekit(course, "grade", "tiny")
    hand_in(course, "tiny", "s001", released(course, "tiny"))
    assert "real submissions" in coursekit(course, "simulate", "tiny", status=1)
    coursekit(course, "simulate", "tiny", "--remove")
    assert grades(course, "tiny") == {}
    assert [path.parent.name for path in course.glob("submitted/*/tiny")] == ["s001"]
