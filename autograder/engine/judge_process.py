"""A judge: a process with a clean environment that holds the graders and grades submissions in turn."""

import os
import pickle
import queue
import shutil
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import helpers
from autograder import cells
from autograder.engine.submission import Examiner, ungraded
from autograder.engine.task import Task
from autograder.errors import CourseError
from autograder.files import write_folder
from autograder.sandbox.readable import readable_paths
from autograder.sandbox.serve import WARM_UP_VARIABLE, Rules
from autograder.sandbox.session import warm_up
from helpers.course_folder import COURSE_VARIABLE


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # A grader that prints must not corrupt a reply.
    home = Path.cwd()
    examiner: Examiner | None = None

    def leave() -> None:
        if examiner and examiner.runner:
            examiner.runner.close()
        shutil.rmtree(home, ignore_errors=True)

    inbox: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, inbox, leave), daemon=True).start()
    task, secrets, fits = inbox.get()
    while True:
        try:
            examiner = examiner or _examiner(task, home, secrets, fits)
        except Exception as error:
            reply: Any = error if isinstance(error, CourseError) else CourseError(_unloadable(task))
            inbox.get()
        else:
            reply = _grade(examiner, inbox.get())
        pickle.dump(reply, replies)
        replies.flush()


def _listen(requests: IO[bytes], inbox: "queue.Queue[Any]", leave: Callable[[], None]) -> None:
    """The pipe closes when the grading run ends, by SIGKILL too. Then nothing of ours may stay."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        try:
            leave()
        finally:
            os._exit(0)


def _grade(examiner: Examiner, files: dict[str, bytes]) -> Any:
    try:
        return examiner.grade(files)
    except CourseError as error:
        return error
    except Exception as error:
        traceback.print_exc()
        return ungraded(examiner.task, f"Grading failed unexpectedly with {error!r}.", retry=True)


def _unloadable(task: Task) -> str:
    return f"The graders of {task.assignment} cannot be loaded:\n{traceback.format_exc(limit=-2)}"


def _examiner(task: Task, home: Path, secrets: list[Path], fits: Path | None) -> Examiner:
    write_folder(home / "public", task.public)
    write_folder(home / "hidden", task.graders)
    os.environ[WARM_UP_VARIABLE] = "\n".join(task.warm_up)
    if task.graders:
        os.environ[COURSE_VARIABLE] = str(home / "public")
    warm_up()
    readable = None
    if task.confined:
        caches = [Path(os.environ[name]) for name in ("MPLCONFIGDIR", "NUMBA_CACHE_DIR")]
        shared = [home / "public", Path(helpers.__file__).parent, *caches]
        readable = readable_paths(shared, [*secrets, home / "hidden"])
    rules = Rules(readable, task.limits, uses_helpers=bool(task.graders))
    return Examiner(
        task, _graders(task, home / "hidden", fits or home / "fits") if task.graders else {}, rules
    )


def _graders(task: Task, folder: Path, fits: Path) -> dict[str, Any]:
    from autograder.hidden import hidden_graders
    from helpers.checking.models import FITS_VARIABLE

    os.environ[FITS_VARIABLE] = str(fits)  # Set after the fork server started, so no sandbox has it.
    graders = hidden_graders(folder, task.assignment)
    release = task.notebooks[task.assignment].release
    built = {cells.grade_id(cell): cells.points(cell) for cell in release if cells.is_test(cell)}
    if built != {name: sum(test.points for test in tests) for name, tests in graders.items()}:
        raise CourseError(
            f"The graders' points differ from the release's. Run `coursekit build {task.assignment}`."
        )
    return graders
