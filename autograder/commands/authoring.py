"""Commands that prepare a course."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import CourseError

if TYPE_CHECKING:
    from autograder.course import Course

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _our_course() -> "Course":
    from autograder.course import open_course

    course = open_course()
    if not course.settings:
        raise CourseError(f"{course.root} has no course.toml. Make a course with `coursekit init DIR`.")
    return course


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Make an editable course, graders included."""
    from autograder.template import create_course

    create_course(folder)
    click.echo(f"Made a course in {folder}, on simulated practice data. Next, run `coursekit build` there.")


@click.group(invoke_without_command=True)
@click.pass_context
def data(context: click.Context) -> None:
    """Show or choose the edition of the data."""
    if context.invoked_subcommand is None:
        click.echo(f"This course uses the {_our_course().edition} edition.")


@data.command()
@click.argument("edition", type=click.Choice(["practice", "study"]))
@click.option(
    "--from", "folder", type=EXISTING_FOLDER, help="Take the studies' files from here; download nothing."
)
@click.option(
    "--ihme",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own copy of IHME's PHMRC adult CSV, in place of the narratives. It goes into no handout.",
)
def use(edition: str, folder: Path | None, ihme: Path | None) -> None:
    """Use simulated (practice) or real (study) data."""
    from autograder.study.editions import use_practice, use_study

    if edition == "study":
        use_study(_our_course(), folder, ihme)
    elif folder or ihme:
        raise click.UsageError("--from and --ihme go with the study edition.")
    else:
        use_practice(_our_course())
    click.echo(f"The course now uses the {edition} edition. Run `coursekit build` to put it in the handouts.")


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Start your own assignment from a small working one."""
    from autograder.scaffold import add_assignment

    made = add_assignment(_our_course(), name)
    click.echo(
        "\n".join([f"Edit these, then run `coursekit build {name}`:", *(f"  {path}" for path in made)])
    )


@click.command()
@click.argument("assignment", required=False)
@click.option("--check", is_flag=True, help="Write nothing; fail if a generated file is stale.")
def build(assignment: str | None, check: bool) -> None:
    """Make the release, solutions, handout and gradebook rows."""
    from autograder.build import assignment as builder

    course = _our_course()
    names = course.matching(assignment) if assignment else list(course.settings["assignments"])
    if check:
        if stale := [str(path) for name in names for path in builder.stale_files(course, name)]:
            raise CourseError("\n  ".join(["These are stale. Run `coursekit build`.", *stale]))
        click.echo("The generated files are up to date.")
        return
    for name in names:
        builder.build(course, name)
        click.echo(f"Built {name} ({course.edition} edition): {builder.handout_zip(course, name)}")
