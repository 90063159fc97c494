"""Grade the solution and the untouched release with the real engine before anything is released."""

import contextlib
from collections.abc import Iterator

from nbformat import NotebookNode

from autograder import cells
from autograder.course import Course
from autograder.engine.judges import LocalPool
from autograder.files import digest, write_whole
from autograder.grading.tasks import blueprint, make_task, secrets, task_digest
from autograder.notebooks import notebook_bytes
from autograder.sandbox.confine import why_not_confinable
from helpers.verdicts import Status, as_text


def trial_mistakes(
    course: Course, assignment: str, source: NotebookNode, release: NotebookNode
) -> Iterator[str]:
    # This is the instructor's own code, so it may run unconfined where it must.
    confined = why_not_confinable() is None
    originals = {cells.grade_id(cell): cell.source for cell in source.cells if cells.is_locked(cell)}
    task = make_task(course, assignment, {assignment: blueprint(release, originals)}, confined, full=False)
    notebooks = [{f"{assignment}.ipynb": notebook_bytes(notebook)} for notebook in (source, release)]
    passed, stamp = (
        course.state / "trials" / assignment,
        f"{task_digest(task)} {digest(notebooks[0])}".encode(),
    )
    if passed.is_file() and passed.read_bytes() == stamp:
        return
    with contextlib.closing(LocalPool(task, 1, secrets(course))) as pool:
        solved, untouched = (future.result() for future in [pool.submit(files) for files in notebooks])
    found = [graded.result.attention for graded in (solved, untouched) if graded.result.attention]
    for cell in solved.notebooks[assignment]["cells"]:
        for error in (output for output in cell.get("outputs", []) if output["output_type"] == "error"):
            found.append(f"cell {cell['id']}: in the solution it raises {error['ename']}: {error['evalue']}")
    for own, blank in zip(solved.result.cells, untouched.result.cells, strict=True):
        if own.manual or solved.result.attention:
            continue
        if own.problem or blank.problem:
            found.append(f"cell {own.name}: {own.problem or blank.problem}")
        elif failed := [verdict for verdict in own.verdicts if verdict.status != Status.PASSED]:
            found.append(f"cell {own.name}: the solution does not pass.\n{as_text(own.name, failed)}")
        elif blank.score:
            found.append(f"cell {own.name}: the untouched release earns {blank.score:g} points.")
    if not found:
        write_whole(passed, stamp)
    yield from found
