"""Run nbgrader's own preprocessors in memory, so that nothing is written until every check has passed."""

import copy
from typing import Any

from nbformat import NotebookNode, ValidationError
from nbgrader.converters import GenerateAssignment, GenerateSolution
from nbgrader.nbgraderformat import SchemaTooNewError, SchemaTooOldError
from nbgrader.preprocessors import Execute, SaveCells
from traitlets.utils.importstring import import_item

from autograder.course import Course
from autograder.errors import CourseError


def release_of(
    course: Course, assignment: str, source: NotebookNode, save_rows: bool = False
) -> NotebookNode:
    steps = _steps(GenerateAssignment, course)
    return _apply([s for s in steps if save_rows or not issubclass(s, SaveCells)], course, assignment, source)


def solution_of(course: Course, assignment: str, source: NotebookNode) -> NotebookNode:
    return _apply(
        [s for s in _steps(GenerateSolution, course) if s is not Execute], course, assignment, source
    )


def _steps(converter: Any, course: Course) -> list[Any]:
    listed = converter(course.folders, config=course.config).preprocessors
    return [import_item(step) if isinstance(step, str) else step for step in listed]


def _apply(steps: list[Any], course: Course, assignment: str, source: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(source)
    ids = {"assignment": assignment, "notebook": assignment, "student": ".", "db_url": course.db_url}
    resources = {"nbgrader": ids, "metadata": {"path": str(course.folder("source", assignment))}}
    try:
        for step in steps:
            notebook, resources = step(config=course.config).preprocess(notebook, resources)
    except (RuntimeError, ValueError, ValidationError, SchemaTooOldError, SchemaTooNewError) as error:
        raise CourseError(f"nbgrader cannot process {assignment}: {error}") from None
    return notebook
