"""File a graded submission where nbgrader's own tools look for it."""

import json
from collections.abc import Callable
from dataclasses import replace

from nbformat.v4 import new_notebook
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import rmtree

from autograder.course import Course
from autograder.engine.results import Graded, Result
from autograder.engine.task import Task
from autograder.errors import CourseError
from autograder.files import write_folder, write_whole
from autograder.grading.handed_in import HandedIn
from autograder.grading.recorder import Recorder
from autograder.grading.store import load_result, result_path, save_result
from autograder.marks.deadlines import deadline_of


class Filing:
    def __init__(self, course: Course, gradebook: Gradebook, task: Task) -> None:
        self._course, self._task = course, task
        self._recorder = Recorder(gradebook, task.assignment)
        self._recorded = self._recorder.auto_scores()
        has_due_date = gradebook.find_assignment(task.assignment).duedate is not None
        self._uses_late_plugin = has_due_date and not deadline_of(course.settings, task.assignment)
        self._stock = Autograde(course.folders, config=course.config)

    def unknown(self, students: list[str]) -> list[str]:
        """Students who have no row, where the configuration forbids making one."""
        return [] if self._stock.create_student else sorted(set(students) - self._recorder.known_students())

    def stored(self, student: str) -> Result | None:
        return load_result(result_path(self._course, self._task.assignment, student))

    def is_whole(self, student: str, result: Result) -> bool:
        """Whether the gradebook and the graded notebooks still say what this result says."""
        folder = self._course.folder("autograded", self._task.assignment, student)
        scores = {(cell.notebook, cell.name): cell.score for cell in result.cells}
        present = all((folder / f"{name}.ipynb").is_file() for name in self._task.notebooks)
        return present and self._recorded.get(student, {}) == scores

    def before_grading(self, student: str) -> None:
        self._hook(self._stock.pre_convert_hook, "submitted", student)

    def file(self, student: str, handed_in: HandedIn, graded: Graded, before: Result | None) -> None:
        """The result is saved last, so a run that is killed sooner grades this submission again."""
        assignment = self._task.assignment
        path = result_path(self._course, assignment, student)
        if before:
            save_result(path, replace(before, retry=True))
        folder = self._course.folder("autograded", assignment, student)
        if folder.exists():
            rmtree(str(folder))
        others = {name: data for name, data in handed_in.files.items() if not name.endswith(".ipynb")}
        write_folder(folder, self._task.beside_notebook(others))
        for name, notebook in graded.notebooks.items():
            write_whole(folder / f"{name}.ipynb", json.dumps(notebook, indent=1).encode())
        self._stock.set_permissions(assignment, student)
        self._recorder.record(student, handed_in.timestamp, graded.result, before)
        if self._uses_late_plugin and handed_in.timestamp:
            self._apply_nbgraders_late_policy(student)
        self._hook(self._stock.post_convert_hook, "autograded", student)
        save_result(path, graded.result)

    def _apply_nbgraders_late_policy(self, student: str) -> None:
        for name in self._task.notebooks:
            ids = {"notebook": name, "assignment": self._task.assignment, "student": student}
            resources = {"nbgrader": {**ids, "db_url": self._course.db_url}}
            AssignLatePenalties(config=self._course.config).preprocess(new_notebook(), resources)

    def _hook(self, hook: Callable[..., object] | None, step: str, student: str) -> None:
        if hook:
            folder = self._course.folder(step, self._task.assignment, student)
            try:
                hook(
                    assignment=self._task.assignment,
                    student=student,
                    notebooks=sorted(map(str, folder.glob("*.ipynb"))),
                )
            except Exception as error:
                raise CourseError(f"A hook in nbgrader_config.py failed for {student}: {error!r}") from None
