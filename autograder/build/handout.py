"""Everything that a student gets besides the notebook. Only what is named here goes in."""

import io
import shutil
import zipfile
from importlib import metadata
from pathlib import Path

import helpers
from autograder.course import Course
from autograder.course_files import listed_files, public_check_files, study_tables
from autograder.files import Files, read_folder, walk, write_whole
from autograder.template import STUDENT_GUIDE

# One list serves all assignments, so that a student installs once.
# Without ipywidgets, importing shap in a notebook prints a warning.
_LIBRARIES = """ipykernel ipywidgets joblib jupyterlab lifelines matplotlib numba numpy pandas
scikit-learn scipy seaborn shap tqdm"""


def handout_files(course: Course, assignment: str) -> Files:
    files = listed_files(course, assignment)
    files |= helpers_package("helpers/") | public_check_files(course, assignment)
    files |= {f"helpers/data/handout/{name}.csv": data for name, data in _tables(course, assignment).items()}
    files["helpers/data/handout/edition.txt"] = f"{course.edition}\n".encode()
    return files | {"requirements.txt": _requirements().encode(), "README.md": STUDENT_GUIDE.read_bytes()}


def helpers_package(prefix: str) -> Files:
    """The package without any assignment's checks, and without Numba's caches."""
    folder, opener = Path(helpers.__file__).parent, "checks/__init__.py"
    return read_folder(folder, ["checks", "*.nb[ci]"], prefix) | {
        prefix + opener: (folder / opener).read_bytes()
    }


def _tables(course: Course, assignment: str) -> Files:
    from helpers.data.tables import read_table

    if course.edition == "study":
        withheld = course.settings["data"].get("withheld", [])
        return {name: data for name, data in study_tables(course, assignment).items() if name not in withheld}
    names = course.settings["assignments"][assignment]["tables"]
    return {name: read_table(name).to_csv(index=False, lineterminator="\n").encode() for name in names}


def _requirements() -> str:
    """The versions that grade the work, so that a self-check and the grade agree."""
    lines = [f"{name}=={metadata.version(name)}" for name in _LIBRARIES.split()]
    xgboost = next(
        d.version for name in ("xgboost-cpu", "xgboost") for d in metadata.distributions(name=name)
    )
    lines += [
        f"xgboost-cpu=={xgboost}; sys_platform != 'darwin'",
        f"xgboost=={xgboost}; sys_platform == 'darwin'",
    ]
    return "\n".join([*lines, ""])


def zipped(folder_name: str, files: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(f"{folder_name}/{name}" if folder_name else name)
            entry.external_attr = (0o100755 if files[name].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        write_whole(path, content)


def mirror(folder: Path, files: Files) -> None:
    """Make a generated folder hold exactly these files."""
    for clutter in [*folder.rglob(".ipynb_checkpoints"), *folder.rglob("__pycache__")]:
        shutil.rmtree(clutter, ignore_errors=True)
    for path in list(walk(folder, links=True)):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for name, content in files.items():
        write_if_changed(folder / name, content)


def complete_release(course: Course, assignment: str) -> None:
    """After `nbgrader generate_assignment`, which copies every source file and none of ours."""
    folder = course.folder("release", assignment)
    notebook = {f"{assignment}.ipynb": (folder / f"{assignment}.ipynb").read_bytes()}
    mirror(folder, notebook)  # First, so that no stray file stays if the rest fails.
    mirror(folder, notebook | handout_files(course, assignment))
