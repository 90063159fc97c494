"""The files of a course that belong to one assignment."""

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import Files, read_folder
from helpers.data import study_folder


def public_check_files(course: Course, assignment: str) -> Files:
    return _own_and_shared(course, "helpers/checks", f"{assignment}.py")


def grader_files(course: Course, assignment: str) -> Files:
    """The graders, and the supporting files where `source_folder` looks for them."""
    supporting = {
        f"source/{assignment}/{name}": data for name, data in listed_files(course, assignment).items()
    }
    return _own_and_shared(course, "autograder/graders", f"test_{assignment}.py") | supporting


def _own_and_shared(course: Course, folder: str, name: str) -> Files:
    """A module whose name starts with one underscore serves every assignment."""
    paths = [course.root / folder / name, *sorted((course.root / folder).glob("_[!_]*.py"))]
    if not paths[0].is_file():
        raise CourseError(f"{paths[0]} is missing.")
    return {f"{folder}/{path.name}": path.read_bytes() for path in paths}


def listed_files(course: Course, assignment: str) -> Files:
    """The supporting files that course.toml allows into the release."""
    available = read_folder(course.folder("source", assignment), ["*.ipynb"])
    listed: Files = {}
    for entry in course.settings["assignments"][assignment]["files"]:
        found = {
            name: data for name, data in available.items() if f"{name}/".startswith(f"{entry.rstrip('/')}/")
        }
        if not found:
            raise CourseError(
                f"course.toml lists {entry} for {assignment}, but its source folder has no such file."
            )
        listed |= found
    return listed


def study_tables(course: Course, assignment: str) -> Files:
    """The assignment's real tables by name; none on the practice edition."""
    names = course.settings["assignments"][assignment]["tables"] if course.edition == "study" else []
    try:
        return {name: (study_folder(course.root) / f"{name}.csv").read_bytes() for name in names}
    except FileNotFoundError as error:
        raise CourseError(f"{error.filename} is missing. Run `coursekit data use study`.") from None
