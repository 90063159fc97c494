"""Add a small working assignment to a course, for its instructor to edit."""

import keyword
import re
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_folder
from autograder.settings import editing_settings

_STARTER = Path(__file__).parent / "starter"
_PLACEHOLDER = b"starter_assignment"


def add_assignment(course: Course, name: str) -> list[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or keyword.iskeyword(name):
        raise CourseError(
            f"{name!r} is also a module's name: use small letters, digits and _, starting with a letter."
        )
    targets = {
        f"source/{name}/{name}.ipynb": "notebook.ipynb",
        f"helpers/checks/{name}.py": "checks.py",
        f"autograder/graders/test_{name}.py": "graders.py",
    }
    if course.has_graders(name) or any((course.root / target).exists() for target in targets):
        raise CourseError(f"This course already has an assignment {name}.")
    files = {
        to: (_STARTER / own).read_bytes().replace(_PLACEHOLDER, name.encode()) for to, own in targets.items()
    }
    write_folder(course.root, files)
    with editing_settings(course.root) as settings:
        settings.setdefault("assignments", {})[name] = {"tables": [], "files": []}
    return list(targets)
