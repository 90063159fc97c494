"""A sample class. Each expected score follows from how the answer was chosen, never from the graders' run."""

import copy
import csv
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from autograder import cells
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.grading.store import result_path
from autograder.hidden import hidden_graders
from autograder.notebooks import notebook_bytes, read_notebook
from autograder.sample_answers import SampleAnswer, read_samples
from helpers.checking.exercise import ExerciseTest

PREFIX = "sample-"
_SENTENCES = (
    "The estimate comes from few patients, so its interval is wide.",
    "I would check the model at another hospital before using it.",
    "The patients who were left out differ from those who were kept.",
    "A good ranking does not mean that the probabilities are right.",
    "The model fits noise in its training rows.",
)

Expected = dict[str, dict[str, float]]


@dataclass
class _Maker:
    release: NotebookNode
    graders: dict[str, list[ExerciseTest]]
    samples: list[SampleAnswer]

    def submission(self, rng: random.Random) -> tuple[NotebookNode, dict[str, float]]:
        notebook, expected = copy.deepcopy(self.release), {}
        skill = rng.uniform(0.5, 1)
        for cell in filter(cells.is_answer, notebook.cells):
            exercise = cells.grade_id(cell).removesuffix(cells.ANSWER_SUFFIX)
            if cells.is_reflection(cell):
                if rng.random() < 0.9:
                    cell.source = " ".join(["(Sample answer.)", *rng.sample(_SENTENCES, 2)])
                continue
            right = rng.random() < skill
            options = [s for s in self.samples if s.exercise == exercise and bool(s.fails) != right]
            expected[exercise] = 0.0
            if options and (right or rng.random() < 0.75):
                sample = rng.choice(options)
                cell.source = sample.code(rng.choice)
                expected[exercise] = sample.expected_score(self.graders[exercise])
        return notebook, expected


def expected_path(course: Course, assignment: str) -> Path:
    return course.root / "reports" / f"{assignment}-expected.csv"


def simulate(course: Course, assignment: str, students: int, seed: int) -> Expected:
    if not course.has_graders(assignment):
        raise CourseError(f"{assignment} is not in course.toml, so it has no sample answers.")
    if real := [name for name in course.students(assignment) if not name.startswith(PREFIX)]:
        raise CourseError(
            f"{assignment} has real submissions, such as {real[0]}'s. Simulate in a copy of the course."
        )
    release = course.folder("release", assignment) / f"{assignment}.ipynb"
    if not release.is_file():
        raise CourseError(f"{assignment} is not built. Run `coursekit build {assignment}`.")
    graders, samples = hidden_graders(course.root, assignment), _samples(course, assignment)
    for sample in samples:
        sample.require_known_names(graders)
    maker = _Maker(read_notebook(release), graders, samples)
    expected: Expected = {}
    with course.lock():
        names = [f"{PREFIX}{number:03}" for number in range(1, students + 1)]
        remove_samples(course, assignment, keep=frozenset(names))
        for name in names:
            notebook, expected[name] = maker.submission(random.Random(f"{seed} {name}"))
            write_whole(course.folder("submitted", assignment, name) / release.name, notebook_bytes(notebook))
    _write_expected(expected_path(course, assignment), expected)
    return expected


def _samples(course: Course, assignment: str) -> list[SampleAnswer]:
    """An exercise with no right sample uses the solution."""
    samples = read_samples(course.root, assignment)
    covered = {sample.exercise for sample in samples if not sample.fails}
    for cell in read_notebook(course.folder("source", assignment) / f"{assignment}.ipynb").cells:
        exercise = cells.grade_id(cell).removesuffix(cells.ANSWER_SUFFIX)
        if cells.is_answer(cell) and not cells.is_reflection(cell) and exercise not in covered:
            samples.append(SampleAnswer(exercise, cell.source, "the solution"))
    return samples


def _write_expected(path: Path, expected: Expected) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["student", *next(iter(expected.values())), "total"])
        writer.writerows([name, *scores.values(), sum(scores.values())] for name, scores in expected.items())


def remove_samples(course: Course, assignment: str, keep: frozenset[str] = frozenset()) -> int:
    names = [name for name in course.students(assignment) if name.startswith(PREFIX) and name not in keep]
    if not names:
        return 0
    with course.lock(), course.gradebook() as gradebook:
        known = {student.id: student for student in gradebook.students}
        for name in names:
            own = [submission.name for submission in known[name].submissions] if name in known else []
            if own == [assignment]:
                gradebook.remove_student(name)
            elif assignment in own:
                gradebook.remove_submission(assignment, name)
            result_path(course, assignment, name).unlink(missing_ok=True)
            for step in ("feedback", "autograded", "submitted"):
                shutil.rmtree(course.folder(step, assignment, name), ignore_errors=True)
    return len(names)
