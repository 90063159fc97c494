"""Gather what the engine needs for an assignment from the course."""

import ast
import json
import os
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute

import autograder
import helpers
from autograder import cells
from autograder.course import Course
from autograder.course_files import grader_files, listed_files, public_check_files, study_tables
from autograder.engine.task import Blueprint, Task
from autograder.errors import CourseError
from autograder.files import Files, digest, read_folder
from autograder.notebooks import read_notebook
from autograder.repair.names import statements
from autograder.sandbox.limits import Limits

NO_TIMEOUT = 3600
_ENGINE_PARTS = ("engine", "repair", "sandbox")


def released_blueprints(course: Course, gradebook: Gradebook, assignment: str) -> dict[str, Blueprint]:
    """The notebooks as released, with the hidden tests that the gradebook holds for them."""
    command = "coursekit build" if course.has_graders(assignment) else "nbgrader generate_assignment"
    unbuilt = CourseError(
        f"{assignment} is not built, or its build is incomplete. Run `{command} {assignment}`."
    )
    try:
        rows = gradebook.find_assignment(assignment).notebooks
    except MissingEntry:
        raise unbuilt from None
    blueprints = {}
    for row in rows:
        path = course.folder("release", assignment) / f"{row.name}.ipynb"
        if not path.is_file():
            raise unbuilt
        notebook = read_notebook(path)
        scored = {cell.name: cell.max_score for cell in [*row.grade_cells, *row.task_cells]}
        if scored != {cells.grade_id(c): cells.points(c) for c in notebook.cells if cells.is_scored(c)}:
            raise unbuilt
        blueprints[row.name] = blueprint(notebook, {cell.name: cell.source for cell in row.source_cells})
    if not blueprints:
        raise unbuilt
    return blueprints


def blueprint(release: Any, originals: dict[str, str]) -> Blueprint:
    plain = json.loads(json.dumps(release))  # A judge does not import nbformat.
    language = plain["metadata"].get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"Only Python notebooks can be graded, and this assignment is in {language}.")
    return Blueprint(plain["cells"], originals, plain["metadata"])


def solution_files(course: Course, assignment: str, names: list[str]) -> Files:
    """The instructor's own notebooks, as if handed in."""
    paths = (course.folder("source", assignment) / f"{name}.ipynb" for name in names)
    own = read_folder(course.folder("source", assignment), ["*.ipynb"])
    exempt = Autograde(course.folders, config=course.config).exclude_overwriting.get(assignment, [])
    return {name: own[name] for name in exempt if name in own} | {
        p.name: _with_released_tests(p, course.folder("release", assignment) / p.name)
        for p in paths
        if p.is_file()
    }


def _with_released_tests(source: Path, release: Path) -> bytes:
    """Hidden or generated tests can make a source too unlike its release to be recognised."""
    given = {
        cells.grade_id(cell): cell.source for cell in read_notebook(release).cells if cells.is_locked(cell)
    }
    written = [
        {**cell, "id": "", "outputs": [], "source": given.get(cells.grade_id(cell), cell.source)}
        for cell in read_notebook(source).cells
    ]
    return json.dumps({"cells": written}).encode()


def make_task(
    course: Course, assignment: str, notebooks: dict[str, Blueprint], confined: bool, full: bool
) -> Task:
    limits = Limits(**course.settings.get("limits", {}))
    public: Files = {}
    graders: Files = {}
    tables = course.settings.get("assignments", {}).get(assignment, {}).get("tables", [])
    if course.has_graders(assignment):
        supporting, graders = listed_files(course, assignment), grader_files(course, assignment)
        edition = course.edition if tables else "practice"
        public = {
            "course.toml": f'[data]\nedition = "{edition}"\n'.encode(),
            **public_check_files(course, assignment),
        }
        public |= {f"data/study/{name}.csv": data for name, data in study_tables(course, assignment).items()}
    else:
        exempt = Autograde(course.folders, config=course.config).exclude_overwriting.get(assignment, [])
        supporting = read_folder(course.folder("source", assignment), [*course.folders.ignore, "*.ipynb"])
        supporting = {name: data for name, data in supporting.items() if name not in exempt}
        timeout = Execute(config=course.config).timeout
        limits = replace(limits, seconds=timeout if timeout and timeout > 0 else NO_TIMEOUT)
    warm_up = _imports(notebooks, supporting, demos=full, with_helpers=bool(graders))
    warm_up += [f"from helpers.data.tables import read_table; read_table({name!r})" for name in tables]
    return Task(assignment, notebooks, supporting, public, graders, warm_up, limits, confined, full)


def _imports(
    notebooks: dict[str, Blueprint], supporting: Files, demos: bool, with_helpers: bool
) -> list[str]:
    """The release's imports of installed libraries, to be loaded once for the whole class."""
    local = {Path(name).parts[0].removesuffix(".py") for name in supporting} | {"autograder"}
    local |= set() if with_helpers else {"helpers"}
    found = ["import helpers.checking.answers, helpers.checking.submission"] if with_helpers else []
    for cell in (cell for notebook in notebooks.values() for cell in notebook.release):
        if cell["cell_type"] == "code" and (demos or not cells.is_demo(cell)):
            for node, code in statements(cell["source"]):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    modules = (
                        [node.module or ""]
                        if isinstance(node, ast.ImportFrom)
                        else [a.name for a in node.names]
                    )
                    found += [] if local & {module.partition(".")[0] for module in modules} else [code]
    if (demos or not with_helpers) and any("matplotlib" in code or "seaborn" in code for code in found):
        found.append(
            "import matplotlib.pyplot as plt; plt.figure().text(0, 0, 'a').figure.canvas.draw(); plt.close()"
        )
    return list(dict.fromkeys(found))


def kit_digest() -> str:
    """Changes with any code of ours that a score depends on."""
    kit = Path(autograder.__file__).parent
    code = read_folder(Path(helpers.__file__).parent, ["checks"], "helpers/")
    for part in _ENGINE_PARTS:
        code |= read_folder(kit / part, prefix=f"{part}/")
    return digest(code | {name: (kit / name).read_bytes() for name in ("cells.py", "hidden.py")})


def task_digest(task: Task) -> str:
    """Changes with anything but the submission that a score depends on."""
    folders = (folder for folder in sys.path if folder.endswith("-packages") and Path(folder).is_dir())
    libraries = sorted(name for folder in folders for name in os.listdir(folder) if name.endswith("-info"))  # noqa: PTH208
    # nbformat gives the cells of an older notebook new random ids at every read.
    notebooks = {
        name: [[{**cell, "id": ""} for cell in plan.release], plan.originals]
        for name, plan in task.notebooks.items()
    }
    described = [notebooks, asdict(task.limits), task.confined, libraries, sys.version, kit_digest()]
    parts = [digest(files) for files in (task.supporting, task.public, task.graders)]
    return digest({"task": json.dumps([described, parts], sort_keys=True).encode()})


def secrets(course: Course) -> list[Path]:
    """Folders that stay unreadable even where they lie inside the Python installation."""
    steps = ("source", "solution", "submitted", "autograded", "feedback")
    exchange = course.config.Exchange.get("root") or "/usr/local/share/nbgrader/exchange"
    return [
        course.root,
        Path(exchange),
        *(course.root / getattr(course.folders, f"{s}_directory") for s in steps),
    ]
