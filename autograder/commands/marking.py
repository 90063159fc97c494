"""Commands for what follows grading: marking, feedback, status and the report."""

from pathlib import Path

import click


@click.group()
def reflections() -> None:
    """Mark written answers in a spreadsheet."""


@reflections.command("export")
@click.argument("assignment")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def export_sheet(assignment: str, file: Path, overwrite: bool) -> None:
    """Write the answers to FILE (.xlsx or .csv), without names."""
    from autograder.course import open_course
    from autograder.marks.sheet_export import export_reflections
    from autograder.reports.pages import counted

    course = open_course()
    done = export_reflections(course, course.assignment(assignment), file, overwrite=overwrite)
    click.echo(f"Wrote {counted(done.answers, 'answer')} to {file}; {done.unmarked:,} to mark.")
    for number, noun, why in (
        (done.blank, "answer", "left blank, which earns 0"),
        (done.ungraded, "submission", "waiting for `coursekit grade`"),
        (done.unreadable, "submission", "in need of attention (see `coursekit report`)"),
    ):
        if number:
            click.echo(f"Left out: {counted(number, noun)} {why}.")


@reflections.command("import")
@click.argument("assignment")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace marks and comments that changed since the export.")
def import_sheet(assignment: str, file: Path, overwrite: bool) -> None:
    """Read the marks and comments in FILE into the gradebook: all of them or none."""
    from autograder.course import open_course
    from autograder.marks.sheet_import import import_reflections
    from autograder.reports.pages import counted

    course = open_course()
    done = import_reflections(course, course.assignment(assignment), file, overwrite=overwrite)
    click.echo(
        f"Saved {counted(len(done.marks), 'mark')} and {counted(len(done.comments), 'comment')}; "
        f"{counted(done.unmarked, 'answer')} still to mark."
    )
    for line in done.kept:
        click.echo(f"  {line}")


@click.command()
@click.argument("assignment")
def feedback(assignment: str) -> None:
    """Write a page for each student, and a zip for the LMS."""
    from autograder.course import open_course
    from autograder.reports.feedback import write_feedback
    from autograder.reports.pages import counted

    course = open_course()
    assignment = course.assignment(assignment)
    done = write_feedback(course, assignment)
    folder = course.root / course.folders.feedback_directory
    click.echo(f"Wrote {counted(done.pages, 'page')} under {folder}, and {done.archive}")
    if done.provisional:
        click.echo(f"No final mark yet on {counted(len(done.provisional), 'page')}.")
    if done.ungraded:
        click.echo(f"No page for {counted(len(done.ungraded), 'submission')} waiting for `coursekit grade`.")
    if done.provisional or done.ungraded:
        click.echo(f"`coursekit status {assignment}` says whose, and why.")
    for notice in done.notices:
        click.echo(notice)


@click.command()
@click.argument("assignment", required=False)
def status(assignment: str | None) -> None:
    """Show where each assignment stands.

    With ASSIGNMENT, also list who has no final mark, and why.
    """
    from autograder.course import open_course
    from autograder.reports.status import as_table, standing
    from autograder.terminal import printable

    course = open_course()
    standings = [standing(course, name) for name in course.matching(assignment or "*")]
    click.echo(printable(as_table(standings, by_student=bool(assignment))))


@click.command()
@click.argument("assignment")
def report(assignment: str) -> None:
    """Write a page about the whole class, for the instructor."""
    from autograder.course import open_course
    from autograder.reports.class_report import write_report

    course = open_course()
    click.echo(f"Wrote {write_report(course, course.assignment(assignment))}")
