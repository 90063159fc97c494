"""Grade on a Dask cluster. Each worker thread runs the same judge as a local run, with no shared disk."""

import contextlib
import platform
import socket
import time
from concurrent.futures import CancelledError, Future
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from autograder.engine.judges import LocalPool
from autograder.engine.results import Graded
from autograder.engine.task import Task
from autograder.errors import CourseError
from autograder.files import Files, digest
from autograder.grading.tasks import kit_digest

try:
    from distributed import Client, WorkerPlugin, get_worker
except ModuleNotFoundError:
    raise CourseError(
        '--scheduler needs Dask. Install the kit with its extra: pip install ".[cluster]"'
    ) from None

WORKER_WAIT_SECONDS = 60
RESIZE_SECONDS = 10


@cache
def versions() -> dict[str, str]:
    """What a worker must share with the instructor's machine for their scores to agree."""
    required = map(Requirement, metadata.requires("health-ml-coursekit") or [])
    names = [need.name for need in required if need.marker is None]
    found = {name: metadata.version(name) for name in names}
    found["xgboost"] = next(
        d.version for n in ("xgboost-cpu", "xgboost") for d in metadata.distributions(name=n)
    )
    return found | {"Python": ".".join(platform.python_version_tuple()[:2]), "the kit": kit_digest()[:12]}


def require_versions(wanted: dict[str, str]) -> None:
    own = versions()
    if differences := [
        f"{name} {own.get(name)}, not {wanted[name]}" for name in wanted if own.get(name) != wanted[name]
    ]:
        raise CourseError(f"A worker on {socket.gethostname()} is refused. It has {'; '.join(differences)}.")


class _Judges(WorkerPlugin):
    """Carries the task to every worker, those that join later too."""

    def __init__(self, task: Task, secrets: list[Path]) -> None:
        self.task, self.secrets = task, secrets

    def setup(self, worker: Any) -> None:
        self.pool = LocalPool(self.task, worker.state.nthreads, self.secrets)

    def teardown(self, worker: Any) -> None:
        self.pool.close()


def _grade_on_worker(plugin: str, wanted: dict[str, str], files: Files) -> Graded:
    require_versions(wanted)
    judges: Any = get_worker().plugins[plugin]
    return judges.pool.submit(files).result()


class ClusterPool:
    def __init__(self, address: str, task: Task, secrets: list[Path]) -> None:
        self._address = address
        # The same for every run of this assignment, so that a run replaces the judges that a killed one left.
        self._plugin = (
            f"coursekit-{digest({socket.gethostname(): f'{secrets}{task.assignment}'.encode()})[:16]}"
        )
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise CourseError(
                f"The scheduler at {address} cannot be reached, so nothing was graded: {error}"
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            self._client.run(require_versions, versions())
            self._client.register_plugin(_Judges(task, secrets), name=self._plugin)
        except Exception as error:
            self._client.close()
            raise self._explained(error) from None
        self._executor = self._client.get_executor(pure=False)
        self._size, self._sized_at = 1, float("-inf")

    @property
    def size(self) -> int:
        """Follows the cluster as workers come and go."""
        if time.monotonic() - self._sized_at > RESIZE_SECONDS:
            try:
                self._size = max(sum(self._client.nthreads().values()), 1)
            except Exception as error:
                raise self._explained(error) from None
            self._sized_at = time.monotonic()
        return self._size

    def submit(self, files: Files) -> Future[Graded]:
        graded: Future[Graded] = Future()

        def pass_on(remote: Future[Graded]) -> None:
            try:
                graded.set_result(remote.result())
            except (Exception, CancelledError) as error:
                graded.set_exception(self._explained(error))

        try:
            self._executor.submit(_grade_on_worker, self._plugin, versions(), files).add_done_callback(
                pass_on
            )
        except Exception as error:
            raise self._explained(error) from None
        return graded

    def close(self) -> None:
        with contextlib.suppress(Exception):  # The scheduler may be gone, which has been reported already.
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._plugin)
        self._client.close()

    def _explained(self, error: BaseException) -> CourseError:
        if isinstance(error, CourseError):
            return error
        return CourseError(
            f"The cluster at {self._address} failed: {error!r}. What was graded is saved; run again."
        )
