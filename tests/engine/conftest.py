import pytest

from tests.support.assignments import PLAIN_RIGHT, RIGHT
from tests.support.engine import bench


@pytest.fixture(scope="session")
def clinic(clinic_course):
    with bench(clinic_course, "clinic", RIGHT) as made:
        yield made


@pytest.fixture(scope="session")
def plain(clinic_course):
    with bench(clinic_course, "plain", PLAIN_RIGHT) as made:
        yield made
