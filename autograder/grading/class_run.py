"""Grade every submission of an assignment that is out of date."""

import contextlib
import shutil
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from tqdm import tqdm

from autograder.course import Course, has_own_preprocessors
from autograder.engine.judges import LocalPool, Pool, require_confinement, usable_cores
from autograder.engine.results import Graded, Result
from autograder.engine.submission import ungraded
from autograder.engine.task import Task
from autograder.errors import CourseError
from autograder.files import digest
from autograder.grading.control import control_result, withhold_unfair_scores
from autograder.grading.filing import Filing
from autograder.grading.handed_in import HandedIn, read_submission
from autograder.grading.store import load_result, save_result
from autograder.grading.summary import Outcome
from autograder.grading.tasks import make_task, released_blueprints, secrets, solution_files, task_digest
from autograder.marks.deadline_copy import copy_deadline


@dataclass(frozen=True)
class Options:
    students: str = "*"
    jobs: int | None = None
    full: bool = False
    force: bool = False
    confined: bool = True
    scheduler: str | None = None


def grade_class(course: Course, assignment: str, options: Options) -> Outcome:
    if has_own_preprocessors(course.config):
        raise CourseError(
            "nbgrader_config.py sets its own Autograde preprocessors, which only `nbgrader autograde` runs."
        )
    if options.confined and not options.scheduler:
        require_confinement()
    with course.lock(), course.gradebook() as gradebook:
        notebooks = released_blueprints(course, gradebook, assignment)
        task = make_task(course, assignment, notebooks, options.confined, options.full)
        outcome = _Run(course, task, Filing(course, gradebook, task), options).grade()
        copy_deadline(course, assignment)
        return outcome


def fits_folder(course: Course, task: Task, version: str) -> Path:
    """Where the graders' fits are remembered. Those of another version can never be used again."""
    folder = course.state / "fits" / task.assignment / version[:16]
    for other in set(folder.parent.glob("*")) - {folder}:
        shutil.rmtree(other, ignore_errors=True)
    return folder


class _Run:
    def __init__(self, course: Course, task: Task, filing: Filing, options: Options) -> None:
        self.course, self.task, self.filing, self.options = course, task, filing, options
        self.solution = solution_files(course, task.assignment, list(task.notebooks))
        self.version = task_digest(task)
        self.outcome = Outcome(task.assignment)

    def grade(self) -> Outcome:
        name, pattern = self.task.assignment, self.options.students
        students = [s for s in self.course.students(name) if s == pattern or fnmatchcase(s, pattern)]
        if not students:
            raise CourseError(f"There is no submission in {self.course.folder('submitted', name, pattern)}.")
        unknown = self.filing.unknown(students)
        self.outcome.attention |= dict.fromkeys(unknown, "The gradebook has no such student.")
        stale = [student for student in students if student not in unknown and not self._is_current(student)]
        if stale:
            with contextlib.closing(self._pool(len(stale))) as pool:
                self._grade(pool, stale)
        return self.outcome

    def _read(self, student: str) -> HandedIn:
        folder = self.course.folder("submitted", self.task.assignment, student)
        return read_submission(folder, self.course.folders.ignore, self.task.limits)

    def _is_current(self, student: str) -> bool:
        result = self.filing.stored(student)
        if result is None or result.retry or self.options.force or self.options.full > result.full:
            return False
        # A cell left ungraded is tried again: what was wrong may have been mended outside the task.
        if result.task_digest != self.version or any(cell.problem for cell in result.cells):
            return False
        if result.submission_digest != self._read(student).digest or not self.filing.is_whole(
            student, result
        ):
            return False
        self.outcome.unchanged += 1
        self.outcome.add(student, result, None)
        return True

    def _pool(self, submissions: int) -> Pool:
        if self.options.scheduler:
            from autograder.grading.cluster import ClusterPool

            return ClusterPool(self.options.scheduler, self.task, secrets(self.course))
        size = min(self.options.jobs or usable_cores(), submissions + 1)
        fits = None if self.options.force else fits_folder(self.course, self.task, self.version)
        return LocalPool(self.task, size, secrets(self.course), fits)

    def _grade(self, pool: Pool, students: list[str]) -> None:
        path = self.course.state / "controls" / f"{self.task.assignment}.json"
        control = None if self.options.force else load_result(path)
        stamp = (self.version, digest(self.solution))
        if control and (
            (control.task_digest, control.submission_digest) != stamp
            or control.auto_score != control.auto_points
        ):
            control = None
        running = None if control else pool.submit(self.solution)
        finished = self._finished(pool, students)
        for student, handed_in, graded in tqdm(
            finished, self.task.assignment, len(students), disable=None, unit=""
        ):
            if control is None:
                assert running
                control = control_result(running.result(), bool(self.task.graders))
                control.task_digest, control.submission_digest = stamp
                save_result(path, control)
            self._file(student, handed_in, graded, control)

    def _finished(self, pool: Pool, students: list[str]) -> Iterator[tuple[str, HandedIn, Graded]]:
        """Only a few submissions are in memory at once, however large the class."""
        waiting = list(reversed(students))
        running: dict[Future[Graded], tuple[str, HandedIn]] = {}
        while waiting or running:
            while waiting and len(running) < 2 * pool.size:
                student = waiting.pop()
                self.filing.before_grading(student)
                handed_in = self._read(student)
                if handed_in.refusal:
                    yield student, handed_in, ungraded(self.task, handed_in.refusal)
                else:
                    running[pool.submit(handed_in.files)] = student, handed_in
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield *running.pop(future), future.result()

    def _file(self, student: str, handed_in: HandedIn, graded: Graded, control: Result) -> None:
        result, before = graded.result, self.filing.stored(student)
        withhold_unfair_scores(result, control)
        result.task_digest, result.submission_digest, result.full = (
            self.version,
            handed_in.digest,
            self.task.full,
        )
        self.filing.file(student, handed_in, graded, before)
        self.outcome.graded += not result.attention
        self.outcome.add(student, result, before)
