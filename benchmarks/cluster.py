"""What a Dask cluster adds to a run, and the work that stays with the one writer of the gradebook."""

import os
from collections.abc import Iterator

from distributed import LocalCluster

from benchmarks.courses import Courses, Row, require_expected_scores, timed
from benchmarks.grading import FLAGSHIP


def measure(courses: Courses) -> Iterator[Row]:
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        for students in (courses.students, 5 * courses.students):
            local = courses.with_class(FLAGSHIP, students)
            remote = courses.copy(local)
            here = timed(local, "coursekit", "grade", FLAGSHIP)
            before = sum(os.times()[2:4])
            there = timed(remote, "coursekit", "grade", FLAGSHIP, "--scheduler", cluster.scheduler_address)
            writer = sum(os.times()[2:4]) - before
            require_expected_scores(remote, FLAGSHIP)
            yield {
                "students": students,
                "local, s": f"{here:.1f}",
                "two workers, s": f"{there:.1f}",
                "the writer's CPU, s": f"{writer:.1f}",
            }
