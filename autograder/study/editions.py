"""Switch a course between the editions of its data. A failure leaves the course as it was."""

import hashlib
import logging
from importlib import import_module
from pathlib import Path

import pooch
import requests

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.settings import editing_settings
from autograder.study import StudyFile
from helpers.data import study_folder

IHME_TABLE = "autopsies"


def use_practice(course: Course) -> None:
    with course.lock(), editing_settings(course.root) as settings:
        settings.setdefault("data", {})["edition"] = "practice"


def use_study(course: Course, folder: Path | None = None, ihme: Path | None = None) -> None:
    names = sorted({name for own in course.settings["assignments"].values() for name in own["tables"]})
    tables = {
        name: _ihme_table(ihme) if ihme and name == IHME_TABLE else _table(name, folder) for name in names
    }
    with course.lock():
        if ihme:  # Before the table is stored, so that no interruption leaves it free to be handed out.
            with editing_settings(course.root) as settings:
                settings.setdefault("data", {})["withheld"] = [IHME_TABLE]
        for name, content in tables.items():
            write_whole(study_folder(course.root) / f"{name}.csv", content)
        with editing_settings(course.root) as settings:
            settings.setdefault("data", {})["edition"] = "study"
            if not ihme:
                settings["data"].pop("withheld", None)


def _table(name: str, folder: Path | None) -> bytes:
    study = import_module(f"autograder.study.{name}")
    files = {file.name: _local(file, folder) if folder else _downloaded(file) for file in study.FILES}
    try:
        return study.prepare(files).to_csv(index=False, lineterminator="\n").encode()
    except CourseError:
        for file in study.FILES:
            if not folder and file.sha256 is None:  # No hash would ever replace a bad download.
                files[file.name].unlink()
        raise


def _ihme_table(path: Path) -> bytes:
    from helpers.data.ihme import read_ihme

    try:
        return read_ihme(path).to_csv(index=False, lineterminator="\n").encode()
    except ValueError as error:
        raise CourseError(str(error)) from None


def _local(file: StudyFile, folder: Path) -> Path:
    path = folder / file.name
    if not path.is_file():
        raise CourseError(f"{folder} has no {file.name}. Download it from {file.url}")
    if file.sha256 and hashlib.sha256(path.read_bytes()).hexdigest() != file.sha256:
        raise CourseError(
            f"{path} is not the study's file, or was changed by saving it. Download it from {file.url}"
        )
    return path


def _downloaded(file: StudyFile) -> Path:
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        known = file.sha256 and f"sha256:{file.sha256}"
        return Path(pooch.retrieve(file.url, known, file.name, pooch.os_cache("coursekit"), progressbar=True))
    except requests.RequestException as error:
        cause = (
            f"the server answered {error.response.status_code}"
            if error.response is not None
            else "no connection"
        )
        raise CourseError(
            f"{file.name} could not be downloaded from {file.url}: {cause}. "
            "Try again, or put the files in a folder and add `--from FOLDER`."
        ) from None
    except ValueError:
        raise CourseError(f"What {file.url} sent is not the study's file: its SHA-256 differs.") from None
