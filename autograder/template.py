"""The course that ships with the package, and new courses made from it."""

from pathlib import Path

import autograder
import helpers
from autograder.errors import CourseError
from autograder.files import read_folder, write_folder

_KIT = Path(autograder.__file__).parent
# A wheel carries the course inside the package; a checkout has it beside the package.
TEMPLATE = _KIT / "course_template" if (_KIT / "course_template").is_dir() else _KIT.parent
STUDENT_GUIDE = TEMPLATE / "docs" / "student-guide.md"

_PRIVATE = (
    "data",
    "submitted",
    "superseded",
    "gradescope",
    "autograded",
    "feedback",
    "reports",
    "handouts",
    ".coursekit",
    "gradebook.db*",
)
_GITIGNORE = "\n".join(
    [
        *(f"/{name}" for name in _PRIVATE),
        "/release/*/*",
        "!/release/*/*.ipynb",
        "__pycache__/",
        ".ipynb_checkpoints/",
        "",
    ]
)


def create_course(folder: Path) -> None:
    from autograder.settings import editing_settings

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} already exists and is not an empty folder.")
    files = {name: (TEMPLATE / name).read_bytes() for name in ("course.toml", "nbgrader_config.py")}
    files |= read_folder(TEMPLATE / "source", prefix="source/")
    files |= read_folder(Path(helpers.__file__).parent / "checks", ["__init__.py"], "helpers/checks/")
    for part in ("graders", "samples"):
        files |= read_folder(_KIT / part, prefix=f"autograder/{part}/")
    write_folder(folder, files | {".gitignore": _GITIGNORE.encode()})
    with editing_settings(folder) as settings:  # A checkout may itself be on the study edition.
        settings["data"]["edition"] = "practice"
        settings["data"].pop("withheld", None)
