import pytest

from tests.support.courses import copy_course


@pytest.fixture
def course(clinic_course, tmp_path):
    return copy_course(clinic_course, tmp_path / "course")
