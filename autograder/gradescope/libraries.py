"""The libraries that the container installs, at the versions that grade on this machine."""

import re
import sys
from importlib import metadata

from autograder.engine.task import Task
from autograder.files import Files

_KIT = "health-ml-coursekit"
_INSTRUCTORS_ONLY = ("jupyterlab", "nbgrader")


def library_files(task: Task) -> Files:
    """Constraints pin whatever the requirements pull in, and install nothing themselves."""
    versions = {_canonical(d.name): d.version.partition("+")[0] for d in metadata.distributions() if d.name}
    versions.setdefault("xgboost-cpu", versions.get("xgboost", ""))  # A Mac has it under the other name.
    ours = [
        r
        for r in metadata.requires(_KIT) or []
        if "extra ==" not in r and not r.startswith(_INSTRUCTORS_ONLY)
    ]
    lists = {
        "requirements.txt": [*ours, *_imported_by_notebooks(task)],
        "constraints.txt": [f"{name}=={versions[name]}" for name in sorted(versions) if versions[name]],
        "python-version": [f"{sys.version_info.major}.{sys.version_info.minor}"],
    }
    return {name: "\n".join([*lines, ""]).encode() for name, lines in lists.items()}


def _imported_by_notebooks(task: Task) -> list[str]:
    code = "\n".join(cell["source"] for plan in task.notebooks.values() for cell in plan.release)
    hidden = [text for plan in task.notebooks.values() for text in plan.originals.values()]
    hidden += [data.decode(errors="replace") for data in task.graders.values()]
    modules = set(re.findall(r"^\s*(?:from|import) (\w+)", "\n".join([code, *hidden]), re.MULTILINE))
    providers = metadata.packages_distributions()
    found = {_canonical(name) for module in modules for name in providers.get(module, [])}
    return sorted(found - {_KIT, "xgboost", "xgboost-cpu"})


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
