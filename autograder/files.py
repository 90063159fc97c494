"""Folders as {relative path: bytes}, the form in which they are hashed, compared and sent to a judge."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

Files = dict[str, bytes]
CLUTTER = (".ipynb_checkpoints", "__pycache__", "*.pyc", "__MACOSX", "._*", ".DS_Store", ".git", ".venv")


def walk(folder: Path, ignore: Sequence[str] = (), *, links: bool = False) -> Iterator[Path]:
    """The folder's regular files. A student's link could point at the solutions, so links are opt-in."""

    def wanted(names: list[str]) -> list[str]:
        return sorted(n for n in names if not any(fnmatch(n, pattern) for pattern in (*CLUTTER, *ignore)))

    for parent, folders, names in os.walk(folder, followlinks=links):
        folders[:] = wanted(folders)
        for name in wanted(names):
            path = Path(parent, name)
            if path.is_file() and (links or not path.is_symlink()):
                yield path


def read_folder(folder: Path, ignore: Sequence[str] = (), prefix: str = "") -> Files:
    """One of the instructor's own folders."""
    paths = walk(folder, ignore, links=True)
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_folder(folder: Path, files: Files) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_whole(path: Path, content: bytes) -> None:
    """Write so that a kill leaves the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def digest(files: Files) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return total.hexdigest()
