"""The instructor's page about a whole class."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.lms.record import Collected, load_record
from autograder.marks.final import Marks, Stage
from autograder.marks.outline import read_outline
from autograder.reports.notices import Notices
from autograder.reports.pages import counted, render
from autograder.reports.tally import Tally
from autograder.simulate import PREFIX

BINS = 10
MISTAKES_SHOWN = 10


@dataclass
class Distribution:
    what: str
    scores: list[float]
    points: float
    caveat: str = ""

    @property
    def median(self) -> float | None:
        return statistics.median(self.scores) if self.scores else None

    @property
    def mean(self) -> float:
        return round(statistics.fmean(self.scores), 1)

    @property
    def bins(self) -> list[int]:
        """A bin holds its lower edge. The last also holds full marks and extra credit."""
        counts = [0] * BINS
        for score in self.scores:
            at = int(round(BINS * score / self.points, 6)) if self.points else 0
            counts[min(max(at, 0), BINS - 1)] += 1
        return counts


def write_report(course: Course, assignment: str) -> Path:
    marks = Marks(course, assignment)
    if not marks.students:
        raise CourseError(f"Nobody has handed in {assignment}, so there is nothing to report.")
    tally, notices = Tally(marks, read_outline(course, assignment, marks.entries)), Notices(course, marks)
    collected = load_record(course, assignment).students
    for mark in marks:
        mark.name = mark.name or collected.get(mark.student, Collected()).name
        tally.add(mark)
        notices.add(mark)
    page = render(
        "report.html",
        assignment=assignment,
        about=_about(course, assignment, marks),
        tally=tally,
        shown=distribution(tally),
        mistakes=tally.mistakes.most_common(MISTAKES_SHOWN),
        notices=notices.lines(),
    )
    path = course.root / "reports" / f"{assignment}.html"
    with course.lock():
        write_whole(path, page)
    return path


def distribution(tally: Tally) -> Distribution:
    """Until the marking is done, final marks would mostly be those of students who wrote nothing."""
    if (unmarked := len(tally.waiting[Stage.TO_MARK])) and tally.autograded:
        points = sum(part.points for part in tally.parts.values() if not part.manual)
        caveat = (
            f"Final marks take their place once the marking is done ({counted(unmarked, 'student')} to go)."
        )
        return Distribution("autograded score", tally.autograded, points, caveat)
    return Distribution("final mark", tally.finals, sum(part.points for part in tally.parts.values()))


def _about(course: Course, assignment: str, marks: Marks) -> list[str]:
    about = ["For the instructor only"]
    if all(student.startswith(PREFIX) for student in marks.students):
        about.append("simulated sample students")
    if course.settings.get("assignments", {}).get(assignment, {}).get("tables"):
        about.append("study data" if course.edition == "study" else "simulated practice data")
    if marks.deadline:
        about.append(f"due {marks.deadline.shown(marks.deadline.due)}")
    return about
