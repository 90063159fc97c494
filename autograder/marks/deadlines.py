"""An assignment's deadline in course.toml, and what lateness costs. All times here are in UTC."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from autograder.errors import CourseError
from helpers.course_folder import SETTINGS_FILE

DEADLINE_KEYS = (
    "due",
    "time_zone",
    "late_percent_per_day",
    "grace_minutes",
    "zero_after_days",
    "extensions",
    "handed_in",
)
LATE_FLAG_FILE = "late.flag"
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Deadline:
    due: datetime
    zone: ZoneInfo
    percent_per_day: float
    grace: timedelta
    zero_after_days: float | None
    extensions: dict[str, datetime]
    handed_in: dict[str, datetime]  # Times that the instructor gives, which win over timestamp.txt.

    @property
    def has_penalty(self) -> bool:
        return self.percent_per_day > 0 or self.zero_after_days is not None

    def days_late(self, student: str, handed_in: datetime) -> int:
        """Periods of 24 hours begun since this student's deadline and its grace ran out."""
        return max(0, math.ceil((handed_in - self.extensions.get(student, self.due) - self.grace) / DAY))

    def percent_lost(self, days_late: int) -> float:
        too_late = self.zero_after_days is not None and days_late > self.zero_after_days
        return 100 if too_late else min(100, days_late * self.percent_per_day)

    def shown(self, time: datetime) -> str:
        return f"{time.astimezone(self.zone):%Y-%m-%d %H:%M %Z}"


def deadline_of(settings: dict[str, Any], assignment: str) -> Deadline | None:
    table = settings.get("assignments", {}).get(assignment, {})
    if not table.keys() & DEADLINE_KEYS:
        return None
    try:
        return _read(table)
    except ValueError as error:
        raise CourseError(f"{SETTINGS_FILE}, [assignments.{assignment}]: {error}") from None


def _read(table: dict[str, Any]) -> Deadline:
    if absent := [key for key in ("due", "time_zone", "late_percent_per_day") if key not in table]:
        raise ValueError(
            f"a deadline needs due, time_zone and late_percent_per_day (which may be 0). Add {absent[0]}."
        )
    try:
        zone = ZoneInfo(table["time_zone"])
    except (KeyError, ValueError, TypeError, OSError):
        raise ValueError(
            f'time_zone must be a name such as "America/New_York", not {table["time_zone"]!r}.'
        ) from None
    due = _time(table["due"], zone, "due")
    extensions = _times(table, "extensions", zone)
    if early := [student for student, time in extensions.items() if time < due]:
        raise ValueError(f"the extension for {early[0]} ends before the due date.")
    return Deadline(
        due,
        zone,
        _number(table, "late_percent_per_day", 100),
        timedelta(minutes=_number(table, "grace_minutes", 7 * 24 * 60)),
        _number(table, "zero_after_days", 365) if "zero_after_days" in table else None,
        extensions,
        _times(table, "handed_in", zone),
    )


def _number(table: dict[str, Any], key: str, most: int) -> float:
    value = table.get(key, 0)
    if type(value) not in (int, float) or not 0 <= value <= most:
        raise ValueError(f"{key} must be a number from 0 to {most}, not {value!r}.")
    return value


def _times(table: dict[str, Any], key: str, zone: ZoneInfo) -> dict[str, datetime]:
    times = table.get(key, {})
    # TOML reads an id with a dot and no quotes as a table inside a table.
    if not isinstance(times, dict) or any(isinstance(time, dict) for time in times.values()):
        raise ValueError(
            f'{key} must look like {{ "student id" = 2030-01-31 23:59:00 }}, with the id in quotes.'
        )
    return {student: _time(time, zone, f"{key} for {student}") for student, time in times.items()}


def _time(value: Any, zone: ZoneInfo, what: str) -> datetime:
    if not isinstance(value, datetime):
        raise ValueError(f"{what} must be a date and a time without quotes, such as 2030-01-31 23:59:00.")
    if value.tzinfo is None:
        value = value.replace(tzinfo=zone)
        if value.utcoffset() != value.replace(fold=1).utcoffset():
            raise ValueError(f"{what} falls in a change of the clocks. Add its offset, such as -05:00.")
    return value.astimezone(UTC)
