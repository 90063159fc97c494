"""Tell a handout from a course folder, and find the course."""

import os
from functools import cache
from pathlib import Path

SETTINGS_FILE = "course.toml"
COURSE_VARIABLE = "COURSEKIT_COURSE"
HANDOUT_TABLES = Path(__file__).parent / "data" / "handout"


def in_handout() -> bool:
    """Whether this copy of the package came in a student's handout."""
    return HANDOUT_TABLES.is_dir()


def find_course() -> Path | None:
    """The course named by COURSEKIT_COURSE, else the one around the notebook or around this package."""
    named = os.environ.get(COURSE_VARIABLE)
    return Path(named) if named else _surrounding_course()


@cache  # A later os.chdir must not switch the data under a running notebook.
def _surrounding_course() -> Path | None:
    folders = [Path.cwd(), *Path.cwd().parents, Path(__file__).parents[1]]
    return next((folder for folder in folders if (folder / SETTINGS_FILE).is_file()), None)
