"""`pytest autograder` runs every grader on the solution."""

from autograder.fixtures import student

__all__ = ["student"]
