"""What a course's nbgrader_config.py calls, so that nbgrader's own commands do what `coursekit` does."""

import os
import sys
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, NbGraderException
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.config import Config

from autograder.build.gradebook_rows import SyncCells
from autograder.build.stubs import WriteStubs
from autograder.errors import CourseError

UNCONFINED_VARIABLE = "COURSEKIT_UNCONFINED"
_stock_start = Autograde.start


def find_alembic() -> None:
    """nbgrader runs `alembic` by name to create a gradebook, which fails outside an activated environment."""
    folder = str(Path(sys.executable).parent)
    if folder not in os.environ.get("PATH", "").split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([folder, os.environ.get("PATH", "")])


def configure(config: Config) -> None:
    find_alembic()
    config.CourseDirectory.solution_directory = "solutions"
    # In a stock kernel, a check cell also fits the graders' models.
    config.ExecutePreprocessor.timeout = config.Execute.timeout = 180
    ours = {ClearSolutions: WriteStubs, SaveCells: SyncCells}
    stock = GenerateAssignment.preprocessors.default()
    config.GenerateAssignment.preprocessors = [ours.get(step, step) for step in stock]
    config.GenerateAssignment.post_convert_hook = _complete_release


def _complete_release(assignment: str, student: str, notebooks: list[str]) -> None:
    from autograder.build.handout import complete_release
    from autograder.course import open_course

    course, name = open_course(), Path(notebooks[0]).stem
    if course.has_graders(name):
        complete_release(course, name)


def use_engine() -> None:
    """Send `nbgrader autograde` and the Formgrader's button to the engine.

    A preprocessor would not do: nbgrader gives up on a renamed or re-encoded file before any runs.
    """
    Autograde.start = _start


def _start(converter: Any) -> None:
    from autograder.course import Course, has_own_preprocessors
    from autograder.grading.class_run import Options, grade_class
    from autograder.grading.summary import report

    if has_own_preprocessors(converter.config):
        _stock_start(converter)
        return
    folders = converter.coursedir
    course = Course(Path(folders.root), converter.config, folders)
    unconfined = os.environ.get(UNCONFINED_VARIABLE) == "1"
    options = Options(students=folders.student_id, force=converter.force, confined=not unconfined)
    try:
        outcomes = [grade_class(course, name, options) for name in course.matching(folders.assignment_id)]
    except CourseError as error:
        converter.log.error(str(error))
        raise NbGraderException(str(error)) from None
    for outcome in outcomes:
        converter.log.info(report(outcome))
    if not all(outcome.complete for outcome in outcomes):
        raise NbGraderException("Some work is ungraded, and is listed above.")
