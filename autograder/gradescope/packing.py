"""Build the autograder zip. It carries the kit itself, which is in no package registry."""

import json
from pathlib import Path

import autograder
from autograder import cells
from autograder.build.handout import helpers_package, zipped
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import Files, read_folder, write_whole
from autograder.gradescope.libraries import library_files
from autograder.gradescope.parcel import Parcel, Policy
from autograder.gradescope.results import OUR_FAULT, not_graded
from autograder.grading.tasks import make_task, released_blueprints, solution_files

_SCRIPTS = ("setup.sh", "run_autograder")
# These hold other assignments' graders and solutions.
_LEFT_BEHIND = ["graders", "samples", "starter", "course_template"]


def write_zip(course: Course, assignment: str, path: Path | None, policy: Policy, with_withheld: bool) -> str:
    """Returns what to tell the instructor."""
    tables = course.settings.get("assignments", {}).get(assignment, {}).get("tables", [])
    restricted = course.settings["data"].get("withheld", []) if course.edition == "study" else []
    withheld = ", ".join(name for name in tables if name in restricted)
    if withheld and not with_withheld:
        raise CourseError(
            f"Grading {assignment} needs the withheld table {withheld}, which you obtained from IHME under "
            "your own agreement. Whether it may go to Gradescope is for you to decide: "
            "if so, add --include-withheld."
        )
    path = path or course.root / "gradescope" / f"{assignment}.zip"
    with course.lock(), course.gradebook() as gradebook:
        notebooks = released_blueprints(course, gradebook, assignment)
        task = make_task(course, assignment, notebooks, confined=True, full=False)
        parcel = Parcel(task, solution_files(course, assignment, list(notebooks)), policy)
        files = {f"task/{name}": content for name, content in parcel.as_files().items()}
        files["not_graded.json"] = json.dumps(not_graded(OUR_FAULT)).encode()
        write_whole(path, zipped("", files | _kit_files() | library_files(task)))
    scored = [cell for plan in notebooks.values() for cell in plan.release if cells.is_scored(cell)]
    automatic = sum(cells.points(cell) for cell in scored if cells.is_test(cell))
    manual = sum(map(cells.points, scored)) - automatic
    lines = [
        f"Wrote {path}. It holds the graders and the solution, so keep it from students.",
        f"On Gradescope, set the autograder's points to {automatic:g}"
        + (f", and turn on manual grading for the other {manual:g}." if manual else "."),
        "Try it with Test Autograder: the output says whether the container can confine student code.",
    ]
    lines += [f"It holds the withheld table {withheld}. Uploading it is your decision."] if withheld else []
    return "\n".join(lines)


def _kit_files() -> Files:
    here = Path(__file__).parent
    files = read_folder(Path(autograder.__file__).parent, [*_LEFT_BEHIND, *_SCRIPTS], "kit/autograder/")
    files |= helpers_package("kit/helpers/")
    # As text, since a checkout on Windows may have given them line ends that bash cannot read.
    return files | {name: (here / name).read_text(encoding="utf-8").encode() for name in _SCRIPTS}
