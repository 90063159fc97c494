"""Read and change course.toml."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.marks.deadlines import DEADLINE_KEYS, deadline_of
from autograder.sandbox.limits import Limits
from helpers.course_folder import SETTINGS_FILE

FORMAT = 1
SECTIONS = ("format", "data", "limits", "assignments")
DATA_KEYS = ("edition", "withheld")
TABLES = ("autopsies", "icu", "nhanes")
ASSIGNMENT_KEYS = ("tables", "files", *DEADLINE_KEYS)


def read_settings(root: Path) -> dict[str, Any]:
    """The course's settings; empty for an ordinary nbgrader course."""
    path = root / SETTINGS_FILE
    if not path.is_file():
        return {}
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if settings.get("format", FORMAT) != FORMAT:
        raise CourseError(f"{path} has format {settings['format']!r}; this version reads format {FORMAT}.")
    only_keys(settings, SECTIONS, "the top level")
    only_keys(settings.setdefault("data", {}), DATA_KEYS, "[data]")
    only_keys(settings.setdefault("limits", {}), tuple(field.name for field in fields(Limits)), "[limits]")
    if settings["data"].setdefault("edition", "practice") not in ("practice", "study"):
        raise CourseError(f'{SETTINGS_FILE}: edition must be "practice" or "study".')
    for key, value in settings["limits"].items():
        if type(value) not in (int, float) or not value > 0:
            raise CourseError(f"{SETTINGS_FILE}: the limit {key} must be a positive number, not {value!r}.")
    only_keys(settings.setdefault("assignments", {}), None, "[assignments]")
    for name, assignment in settings["assignments"].items():
        only_keys(assignment, ASSIGNMENT_KEYS, f"[assignments.{name}]")
        deadline_of(settings, name)
        for key in ("tables", "files"):
            listed = assignment.setdefault(key, [])
            if not isinstance(listed, list) or not all(isinstance(item, str) for item in listed):
                raise CourseError(f"{SETTINGS_FILE}: {key} in [assignments.{name}] must be a list of names.")
        if unknown := [table for table in assignment["tables"] if table not in TABLES]:
            raise CourseError(
                f"{SETTINGS_FILE}: {unknown[0]} is not a built-in table ({', '.join(TABLES)}). "
                "List your own data under `files`."
            )
    return settings


def only_keys(table: Any, known: tuple[str, ...] | None, where: str) -> None:
    """A misspelt setting would otherwise be ignored without a word."""
    if not isinstance(table, dict):
        raise CourseError(f"{SETTINGS_FILE}: {where} must be a table of settings.")
    if known and (unknown := [key for key in table if key not in known]):
        raise CourseError(
            f"{SETTINGS_FILE}: {where} has no setting {unknown[0]!r}. It has: {', '.join(known)}."
        )


@contextmanager
def editing_settings(root: Path) -> Iterator[Any]:
    """The file as a document that keeps its comments, written back at the end."""
    import tomlkit

    document = tomlkit.parse((root / SETTINGS_FILE).read_text(encoding="utf-8-sig"))
    yield document
    write_whole(root / SETTINGS_FILE, tomlkit.dumps(document).encode())
