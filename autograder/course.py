"""A course folder: nbgrader's folders and gradebook, and our settings."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from jupyter_core.application import JupyterApp
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.engine import make_url
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config

from autograder.errors import CourseError
from autograder.nbgrader_setup import find_alembic
from autograder.settings import read_settings
from helpers.course_folder import COURSE_VARIABLE, SETTINGS_FILE

CONFIG_FILE = "nbgrader_config.py"


@dataclass
class Course:
    root: Path
    config: Config
    folders: CourseDirectory

    @cached_property
    def settings(self) -> dict[str, Any]:
        return read_settings(self.root)

    @property
    def edition(self) -> str:
        return self.settings["data"]["edition"] if self.settings else "practice"

    @property
    def state(self) -> Path:
        """Where results and caches are kept."""
        return self.root / ".coursekit"

    def has_graders(self, assignment: str) -> bool:
        """False for an ordinary nbgrader assignment, whose tests are its own cells."""
        return assignment in self.settings.get("assignments", {})

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, solution, submitted, autograded or feedback."""
        return Path(self.folders.format_path(getattr(self.folders, f"{step}_directory"), student, assignment))

    def matching(self, pattern: str) -> list[str]:
        """The assignments with this name or wildcard pattern; at least one."""
        known = sorted(self._wildcard_values(self.folder("source", "\0")))
        found = [name for name in known if fnmatchcase(name, pattern.rstrip("/\\"))]
        if not found:
            raise CourseError(
                f"There is no assignment {pattern!r}. This course has: {', '.join(known) or 'none'}."
            )
        return found

    def assignment(self, name: str) -> str:
        """The one assignment with this name."""
        found = self.matching(name)
        if len(found) > 1:
            raise CourseError(f"{name!r} matches {', '.join(found)}. Name one.")
        return found[0]

    def students(self, assignment: str) -> list[str]:
        """Everyone with a submitted folder for the assignment."""
        excluded = self.folders.student_id_exclude.split(",")
        return sorted(set(self._wildcard_values(self.folder("submitted", assignment, "\0"))) - set(excluded))

    @staticmethod
    def _wildcard_values(template: Path) -> list[str]:
        before, _, after = str(template).partition("\0")
        found = filter(os.path.isdir, glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
        return [re.sub(f"^{re.escape(before)}|{re.escape(after)}$", "", path) for path in found]

    @property
    def db_url(self) -> str:
        url = make_url(self.folders.db_url)
        relative = (
            url.get_backend_name() == "sqlite" and url.database and not Path(url.database).is_absolute()
        )
        return f"sqlite:///{self.root / str(url.database)}" if relative else self.folders.db_url

    @contextlib.contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        try:
            with Gradebook(self.db_url, self.folders.course_id or "default_course") as gradebook:
                yield gradebook
        except DatabaseError as error:
            raise CourseError(f"The gradebook cannot be used: {error.orig}") from None

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """One writer at a time. The system releases the lock however the process ends."""
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise CourseError(
                "Another command is changing this course. Try again when it has finished."
            ) from None
        try:
            yield
        finally:
            lock.release()


def has_own_preprocessors(config: Config) -> bool:
    return any(f"{stage}_preprocessors" in config.Autograde for stage in ("sanitize", "autograde"))


def open_course(start: Path | None = None) -> Course:
    """The course at or above `start`, the working folder by default."""
    here = (start or Path.cwd()).resolve()
    marks = (SETTINGS_FILE, CONFIG_FILE, "gradebook.db")
    root = next((at for at in (here, *here.parents) if any((at / mark).is_file() for mark in marks)), None)
    if root is None:
        raise CourseError(
            f"{here} is not inside a course. Change to one, or make one with `coursekit init DIR`."
        )
    find_alembic()
    app = NbGrader(raise_config_file_errors=True, log_level="ERROR")
    with contextlib.chdir(root):
        try:
            app.init_syspath()
            app.load_config_file(suppress_errors=False)
            super(JupyterApp, app).load_config_file(CONFIG_FILE, path=CourseDirectory(parent=app).root)
            folders = CourseDirectory(parent=app)
            course = Course(Path(folders.root).resolve(), app.config, folders)
        except Exception as error:
            raise CourseError(f"{root / CONFIG_FILE} cannot be loaded: {error!r}") from None
    folders.root = str(course.root)
    if course.settings:
        os.environ[COURSE_VARIABLE] = str(course.root)
    return course
