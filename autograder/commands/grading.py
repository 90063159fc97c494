"""Commands that grade a class."""

import click

SOME_UNGRADED = 3


@click.command()
@click.argument("assignment")
@click.option("--students", default=12, show_default=True, type=click.IntRange(min=1))
@click.option("--seed", default=0, show_default=True)
@click.option("--remove", is_flag=True, help="Remove the sample class, with its scores and feedback.")
def simulate(assignment: str, students: int, seed: int, remove: bool) -> None:
    """Hand in a sample class, with known scores."""
    from autograder import simulate as samples
    from autograder.course import open_course
    from autograder.reports.pages import counted

    course = open_course()
    assignment = course.assignment(assignment)
    if remove:
        click.echo(f"Removed {counted(samples.remove_samples(course, assignment), 'sample submission')}.")
        return
    samples.simulate(course, assignment, students, seed)
    made = counted(students, "sample submission")
    click.echo(f"Made {made}. Expected scores: {samples.expected_path(course, assignment)}")


@click.command()
@click.argument("assignment")
@click.option("--student", default="*", help="Only this id, or ids that match a wildcard pattern.")
@click.option("--jobs", type=click.IntRange(min=1), help="Submissions at once.  [default: every core]")
@click.option("--full", is_flag=True, help="Run the demonstration cells too. The scores are the same.")
@click.option("--force", is_flag=True, help="Grade unchanged work again, without remembered fits.")
@click.option("--unconfined", is_flag=True, help="Run student code with all of your rights.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
def grade(
    assignment: str,
    student: str,
    jobs: int | None,
    full: bool,
    force: bool,
    unconfined: bool,
    scheduler: str | None,
) -> None:
    """Grade what is new or changed into the gradebook.

    Exits with 3 if some work needs attention or stays ungraded; the rest is graded.
    """
    from autograder.course import open_course
    from autograder.grading.class_run import Options, grade_class
    from autograder.grading.summary import report

    course = open_course()
    options = Options(student, jobs, full, force, not unconfined, scheduler)
    outcome = grade_class(course, course.assignment(assignment), options)
    click.echo(report(outcome))
    if not outcome.complete:
        raise SystemExit(SOME_UNGRADED)
