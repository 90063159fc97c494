"""Build one assignment, or say which of its generated files are stale."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from autograder.build.authoring import label_mistakes, mistakes
from autograder.build.generate import release_of, solution_of
from autograder.build.handout import handout_files, mirror, write_if_changed, zipped
from autograder.build.leaks import leaks
from autograder.build.trial import trial_mistakes
from autograder.course import Course
from autograder.course_files import listed_files, public_check_files
from autograder.errors import CourseError
from autograder.files import Files, read_folder
from autograder.hidden import hidden_graders, loading_tests
from autograder.notebooks import notebook_bytes, read_notebook
from helpers.checking.notebook import public_checks


@dataclass
class _Generated:
    source: NotebookNode
    release: NotebookNode
    handout: Files
    solution: Files


def handout_zip(course: Course, assignment: str) -> Path:
    return course.root / "handouts" / f"{assignment}.zip"


def build(course: Course, assignment: str) -> None:
    with course.lock():
        made = _generate(course, assignment)
        _stop_on(assignment, trial_mistakes(course, assignment, made.source, made.release))
        _save_rows(course, assignment, made.source)
        mirror(course.folder("release", assignment), made.handout)
        mirror(course.folder("solution", assignment), made.solution)
        write_if_changed(handout_zip(course, assignment), zipped(assignment, made.handout))


def stale_files(course: Course, assignment: str) -> list[Path]:
    made = _generate(course, assignment)
    stale = []
    for step, wanted in (("release", made.handout), ("solution", made.solution)):
        folder, notebook = course.folder(step, assignment), f"{assignment}.ipynb"
        present = read_folder(folder)
        # Only the notebook is tracked, so a fresh clone has nothing else to be stale.
        names = [notebook] if present.keys() <= {notebook} else sorted(present | wanted)
        stale += [folder / name for name in names if present.get(name) != wanted.get(name)]
    archive = handout_zip(course, assignment)
    return stale + [archive] * (
        archive.is_file() and archive.read_bytes() != zipped(assignment, made.handout)
    )


def _generate(course: Course, assignment: str) -> _Generated:
    if not course.has_graders(assignment):
        raise CourseError(
            f"course.toml has no [assignments.{assignment}]. Add it, or release an ordinary nbgrader "
            f"assignment with `nbgrader generate_assignment {assignment}`."
        )
    name = f"{assignment}.ipynb"
    source = read_notebook(course.folder("source", assignment) / name)
    own_files = listed_files(course, assignment) | public_check_files(course, assignment)
    with loading_tests(assignment):
        public = public_checks(assignment)
    hidden = hidden_graders(course.root, assignment)
    _stop_on(assignment, label_mistakes(source.cells))
    _stop_on(assignment, mistakes(assignment, source.cells, public, hidden))
    release = release_of(course, assignment, source)
    _stop_on(assignment, leaks(source.cells, release.cells, own_files))
    handout = handout_files(course, assignment) | {name: notebook_bytes(release)}
    solution = listed_files(course, assignment) | {
        name: notebook_bytes(solution_of(course, assignment, source))
    }
    return _Generated(source, release, handout, solution)


def _save_rows(course: Course, assignment: str, source: NotebookNode) -> None:
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(assignment)
    release_of(course, assignment, source, save_rows=True)


def _stop_on(assignment: str, found: Iterable[str]) -> None:
    if listed := "\n".join(found):
        raise CourseError(f"{assignment} was not built:\n{textwrap.indent(listed, '  ')}")
