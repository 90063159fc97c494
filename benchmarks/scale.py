"""How each step of a term grows from 100 students to 1,000."""

import contextlib
import subprocess
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.courses import Courses, Row
from tests.support.courses import PROGRAMS, environment

ASSIGNMENT = "a1_icu"
STEPS = {
    "collect": ["download.zip"],
    "grade": [],
    "feedback": [],
    "report": [],
    "export": ["--to", "csv", "--output", "marks.csv"],
}


def measure(courses: Courses) -> Iterator[Row]:
    sizes = {students: _with_download(courses, students) for students in (100, 1000)}
    for step, args in STEPS.items():
        (few, small), (many, large) = (_cost(course, step, ASSIGNMENT, *args) for course in sizes.values())
        yield {
            "step": f"`{step}`",
            "100, s": f"{few:.1f}",
            "1,000, s": f"{many:.1f}",
            "time": f"{many / few:.1f}x",
            "100, MB": f"{small:.0f}",
            "1,000, MB": f"{large:.0f}",
            "memory": f"{large / small:.2f}x",
        }


def _with_download(courses: Courses, students: int) -> Path:
    """A course with a sample class's notebooks in a zip, named as Canvas names them."""
    samples, course = courses.with_class(ASSIGNMENT, students), courses.copy(courses.built)
    with zipfile.ZipFile(course / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for number, path in enumerate(sorted(samples.glob("submitted/*/*/*.ipynb")), start=1000):
            download.write(path, f"samplestudent_{number}_{number + 5000}_{path.name}")
    return course


def _cost(course: Path, *args: str) -> tuple[float, float]:
    """Seconds, and the peak in MB of the resident memory of the command and all its children."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [PROGRAMS / "coursekit", *args], cwd=course, env=environment(), stdout=subprocess.DEVNULL
    ) as command:
        while command.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [command, *command.children(recursive=True)])
                )
            time.sleep(0.05)
    if command.returncode:
        raise SystemExit(f"coursekit {args[0]} failed.")
    return time.perf_counter() - start, peak / 2**20
