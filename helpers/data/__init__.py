"""The data sets, each in a simulated practice edition and a real study edition where it needs one."""

from pathlib import Path


def study_folder(course: Path) -> Path:
    return course / "data" / "study"
