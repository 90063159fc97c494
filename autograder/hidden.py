"""Load a course's hidden graders, and run them inside a stock nbgrader kernel."""

import importlib.util
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from autograder.errors import CourseError
from helpers.checking.exercise import ExerciseTest, tests_by_exercise
from helpers.checking.judge import judge
from helpers.checking.notebook import publish
from helpers.checking.student import ask_namespace
from helpers.checking.views import exercise_view
from helpers.course_folder import SETTINGS_FILE, find_course
from helpers.verdicts import earned

_OWN_FRAME = re.compile(r'File ".*((?:autograder.graders|helpers.checks)\W[^"]+)", (line \d+)')


def line_and_cause(trace: str) -> str:
    """Of a traceback, the last line that ran in a check or a grader, and the error."""
    cause = re.split(r"(?m)^  .*\n(?=\S)", trace)[-1].strip()
    frames = _OWN_FRAME.findall(trace)
    return f"{', '.join(frames[-1])}: {cause}" if frames else cause


@contextmanager
def loading_tests(assignment: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        cause = line_and_cause(traceback.format_exc())
        raise CourseError(f"The checks or graders of {assignment} cannot be loaded. {cause}") from None


@cache
def hidden_graders(course: Path, assignment: str) -> dict[str, list[ExerciseTest]]:
    path = course / "autograder" / "graders" / f"test_{assignment}.py"
    spec = importlib.util.spec_from_file_location(f"graders_of_{assignment}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise CourseError(f"{assignment} has no graders: {path} is missing.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Compiled from source: cached bytecode misses an edit of equal length within the same second.
    with loading_tests(assignment):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return tests_by_exercise(module)


def source_folder(grader_file: str) -> Path:
    """Given a grader's `__file__`, the folder with the instructor's copies of the supporting files."""
    path = Path(grader_file)
    return path.parents[2] / "source" / path.stem.removeprefix("test_")


def grade(assignment: str, exercise: str) -> float:
    """The hidden region of a check cell. nbgrader reads the returned float as the score."""
    course = find_course()
    if course is None:
        raise CourseError(f"No {SETTINGS_FILE} is in this folder or above it.")
    tests = hidden_graders(course, assignment)[exercise]
    verdicts = judge(tests, ask_namespace(sys._getframe(1).f_globals))
    publish(exercise_view(exercise, verdicts))
    score = earned(verdicts)
    if score is None:
        raise CourseError(f"A grader of {exercise} crashed. `coursekit grade` shows why.")
    return score
