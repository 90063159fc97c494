"""What a check or a grader is written with."""

from helpers.checking.compare import as_array, as_mapping, as_number, as_parts, expect, matches
from helpers.checking.exercise import Exercise
from helpers.checking.failures import NotAttempted, NotYet, StudentError, show
from helpers.checking.models import hyperparameters, remembered
from helpers.checking.student import Student

__all__ = [
    "Exercise",
    "NotAttempted",
    "NotYet",
    "Student",
    "StudentError",
    "as_array",
    "as_mapping",
    "as_number",
    "as_parts",
    "expect",
    "hyperparameters",
    "matches",
    "remembered",
    "show",
]
