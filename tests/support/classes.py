"""A sample class for `clinic`, and ways to watch a grading run."""

import subprocess
import time

from tests.support.assignments import FULL, RIGHT
from tests.support.courses import PROGRAMS, environment, hand_in, released


def hand_in_class(course, size, pause=0):
    """Every other student misses `cutoff`. Returns the scores that the gradebook must hold."""
    expected = {}
    for number in range(size):
        cutoff = f"import time; time.sleep({pause})\ncutoff = {0.1 if number % 2 else 0.9}"
        hand_in(
            course, "clinic", f"s{number:02}", released(course, "clinic", **RIGHT | {"cutoff_answer": cutoff})
        )
        expected[f"s{number:02}"] = FULL | {"cutoff": 0 if number % 2 else 1, "why": None}
    return expected


def start_grading(course, *args, **variables):
    command = [PROGRAMS / "coursekit", "grade", "clinic", *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=course, env=environment(**variables), **pipes)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def results_saved(course):
    return len(list(course.glob(".coursekit/results/clinic/*.json")))
