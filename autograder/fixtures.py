"""The pytest fixture that hands each grader the instructor's solution."""

import pytest

from autograder.solution import solved_namespaces
from helpers.checking import Student
from helpers.checking.student import ask_namespace


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student:
    exercise = request.function.exercise_test.exercise
    namespaces = solved_namespaces(request.path.parents[2], request.path.stem.removeprefix("test_"))
    return Student(ask_namespace(namespaces[exercise.id]), exercise.off_limits)
