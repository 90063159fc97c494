"""The pytest fixture that hands each grader the instructor's solution."""

import pytest

from autograder.hidden import source_folder
from autograder.solution import solved_namespaces
from helpers.checking import Student
from helpers.checking.student import ask_namespace


@pytest.fixture
def student(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Student:
    exercise = request.function.exercise_test.exercise
    folder = source_folder(str(request.path))
    monkeypatch.chdir(folder)  # A notebook reads its supporting files by their names.
    namespaces = solved_namespaces(request.path.parents[2], folder.name)
    return Student(ask_namespace(namespaces[exercise.id]), exercise.off_limits)
