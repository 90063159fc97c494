"""Everything that a judge needs to grade an assignment. It holds no path of the course, so it can travel."""

from dataclasses import dataclass

from autograder.cells import Cell
from autograder.files import Files
from autograder.sandbox.limits import Limits


@dataclass(frozen=True)
class Blueprint:
    release: list[Cell]
    originals: dict[str, str]  # Locked cells by grade id, with their hidden tests.
    metadata: dict[str, object]


@dataclass(frozen=True)
class Task:
    assignment: str
    notebooks: dict[str, Blueprint]
    supporting: Files  # Placed beside the notebook, over any file of the student's.
    public: Files  # A course folder that student code may read: edition, tables and public checks.
    graders: Files  # Empty for an ordinary nbgrader assignment, whose tests are its cells.
    warm_up: list[str]
    limits: Limits
    confined: bool
    full: bool

    def beside_notebook(self, handed_in: Files) -> Files:
        """The student's other files and the course's own, which always win."""
        reserved = {"helpers", "helpers.py", "autograder", "conftest.py"} if self.graders else set()
        folders = {name[:at] for name in self.supporting for at, letter in enumerate(name) if letter == "/"}
        notebooks = {f"{name}.ipynb" for name in self.notebooks}

        def clashes(name: str) -> bool:
            parents = {name[:at] for at, letter in enumerate(name) if letter == "/"}
            # A package would be imported in place of the course's module of that name.
            replaced = parents | {f"{parent}.py" for parent in parents}
            return name in folders or bool(replaced & (self.supporting.keys() | notebooks))

        theirs = {
            name: content
            for name, content in handed_in.items()
            # An ordinary test may read the notebook's own file.
            if not (self.graders and name.endswith(".ipynb"))
            and name.partition("/")[0] not in reserved
            and not clashes(name)
        }
        return theirs | self.supporting
