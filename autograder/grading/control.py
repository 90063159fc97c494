"""The instructor's solution is graded as a control: what it cannot pass here, no student fails for."""

from autograder.engine.results import Graded, Result

# In an ordinary course, these show that a test depends on something that the sandbox withholds.
_OUR_DOING = {"PermissionError", "OSError", "ModuleNotFoundError", "ImportError", "FileNotFoundError"}
_OUR_DOING |= {"URLError", "ConnectionError", "gaierror", "Stopped", "CalledProcessError"}


def control_result(graded: Graded, has_graders: bool) -> Result:
    """The solution's result, with a `problem` on each cell that cannot be graded fairly."""
    result = graded.result
    outputs = (o for nb in graded.notebooks.values() for cell in nb["cells"] for o in cell.get("outputs", []))
    errors = [output for output in outputs if output["output_type"] == "error"]
    errors = errors if has_graders else [error for error in errors if error["ename"] in _OUR_DOING]
    cause = f" It raised {errors[0]['ename']}: {errors[0]['evalue']}" if errors else ""
    for cell in result.cells:
        failed = not cell.manual and not result.attention and cell.score != cell.points
        if failed and (has_graders or errors):
            cell.problem = cell.problem or f"Your own solution does not earn these points here.{cause}"
        else:
            cell.problem = ""
    return result


def withhold_unfair_scores(result: Result, control: Result) -> None:
    problems = {(cell.notebook, cell.name): cell.problem for cell in control.cells if cell.problem}
    for cell in result.cells:
        if (problem := problems.get((cell.notebook, cell.name))) and cell.score not in (None, cell.points):
            cell.score, cell.problem, cell.reason, cell.verdicts = None, problem, "", []
