"""What leaves no mark blank, yet could make one wrong, so the instructor is told."""

from collections import Counter
from dataclasses import replace

from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.tasks import make_task, released_blueprints, task_digest
from autograder.lms.record import load_record
from autograder.marks.final import Mark, Marks, Stage
from autograder.reports.pages import counted


class Notices:
    def __init__(self, course: Course, marks: Marks) -> None:
        self._course, self._marks = course, marks
        self._untimed = self._flagged = 0
        record = load_record(course, marks.assignment)
        # Canvas gives no times, but flags all late work.
        self._flags_tell = {s for s, row in record.students.items() if row.lms_id and record.lms == "canvas"}
        self._versions: Counter[str] = Counter()

    def add(self, mark: Mark) -> None:
        self._flagged += mark.flagged_late
        self._untimed += not (mark.handed_in or mark.flagged_late or mark.student in self._flags_tell)
        if mark.task_digest and mark.stage != Stage.TO_GRADE:
            self._versions[mark.task_digest] += 1

    def lines(self) -> list[str]:
        return [*self.about_the_deadline(), *self.about_the_version()]

    def about_the_deadline(self) -> list[str]:
        deadline, students, lines = self._marks.deadline, self._marks.students, []
        if deadline is None:
            flagged = counted(self._flagged, "submission")
            return (
                [f"The LMS calls {flagged} late, but course.toml has no deadline."] if self._flagged else []
            )
        if students and (strangers := sorted({*deadline.extensions, *deadline.handed_in} - set(students))):
            lines.append(
                f"course.toml has a time for {', '.join(strangers)}, but no submission has that id. "
                "Check its spelling."
            )
        if self._untimed and deadline.has_penalty:
            lines.append(f"Counted as on time, for want of a time: {counted(self._untimed, 'submission')}.")
        return lines

    def about_the_version(self) -> list[str]:
        if not self._versions:
            return []
        name = self._marks.assignment
        try:
            with self._course.gradebook() as gradebook:
                notebooks = released_blueprints(self._course, gradebook, name)
            task = make_task(self._course, name, notebooks, confined=True, full=False)
        except CourseError as error:
            return [str(error)]
        current = {task_digest(task), task_digest(replace(task, confined=False))}
        if old := sum(count for version, count in self._versions.items() if version not in current):
            return [
                f"The assignment, its data or a library has changed since {counted(old, 'submission')} "
                f"got a score. Run `coursekit grade {name}`."
            ]
        return []
