"""Runs in Gradescope's container: `check ROOT` while its image is built, and `grade ROOT` on a submission.

What this prints is for the instructor. Students see only results.json.
"""

import contextlib
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.engine.judges import Judge
from autograder.engine.results import Result
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.gradescope.parcel import Parcel, read_parcel
from autograder.gradescope.results import not_graded, results
from autograder.grading.control import control_result, withhold_unfair_scores
from autograder.lms.archives import Refused, open_download
from autograder.lms.unpacking import unpack
from autograder.sandbox.confine import why_not_confinable


def _judge(root: Path, parcel: Parcel, confined: bool) -> contextlib.closing[Judge]:
    secrets = [root / "source", root / "results"]
    return contextlib.closing(
        Judge(replace(parcel.task, confined=confined), secrets, root / "source" / "fits")
    )


def check(root: Path, parcel: Parcel) -> None:
    """Also leaves the compiled code and the graders' fits in the image, so that each run starts warm."""
    with _judge(root, parcel, confined=why_not_confinable() is None) as judge:
        control = control_result(judge.grade(parcel.solution), bool(parcel.task.graders))
    if problems := [control.attention] * bool(control.attention) + _problems(control):
        sys.exit("\n".join(["The solution does not earn its points in this image.", *problems]))
    print(f"The solution earns {control.auto_score:g} of {control.auto_points:g} points.")


def grade(root: Path, parcel: Parcel) -> dict[str, Any]:
    obstacle = why_not_confinable()
    if obstacle and not parcel.policy.may_run_unconfined:
        print(
            f"Nothing was run: student code cannot be confined, because {obstacle}. It could read "
            "the graders and write its own score. To accept that, build the zip with "
            "`coursekit gradescope --unconfined`."
        )
        return not_graded("This autograder cannot run safely here. Tell your instructor.")
    print(f"Student code runs UNCONFINED, because {obstacle}." if obstacle else "Student code runs confined.")
    try:
        with open_download(root / "submission") as entries:
            work = unpack(entries, parcel.task.limits.submission_mb)
    except (Refused, CourseError) as cause:
        return not_graded(f"The submission is refused: {cause}.")
    with _judge(root, parcel, confined=obstacle is None) as judge:
        result = judge.grade(work.files).result
        if any(cell.score not in (None, cell.points) and not cell.manual for cell in result.cells):
            control = control_result(judge.grade(parcel.solution), bool(parcel.task.graders))
            withhold_unfair_scores(result, control)
    result.notes[:0] = work.notes
    print(result.attention, *_problems(result), sep="\n")
    return results(result, parcel.policy.visibility)


def _problems(result: Result) -> list[str]:
    return [f"{cell.name}: {cell.problem}" for cell in result.cells if cell.problem]


def main(action: str, folder: str) -> None:
    """If this raises, the results.json that run_autograder has put in place stays."""
    root = Path(folder)
    parcel = read_parcel(root / "source" / "task")
    if action == "check":
        check(root, parcel)
    else:
        write_whole(
            root / "results" / "results.json", json.dumps(grade(root, parcel), allow_nan=False).encode()
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
