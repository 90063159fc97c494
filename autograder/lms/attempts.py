"""What a download says, whichever LMS made it."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from autograder.lms.archives import Entry


@dataclass
class Attempt:
    """One handing-in by one person."""

    lms_id: str  # What the LMS calls this person in this assignment.
    name: str
    feedback_prefix: str
    entries: list[Entry] = field(default_factory=list)  # Under the names that the student gave them.
    order: str = ""  # Sorts one person's attempts, where the LMS tells.
    clock_time: datetime | None = None  # On the LMS's clock.
    clock_name: str = ""  # Such as EST.
    late: bool = False


@dataclass
class Download:
    attempts: list[Attempt] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def safe_id(text: str) -> str:
    """A student id that is one folder's name, with no wildcard in it."""
    return re.sub(r"[^\w.@-]+", "-", text).encode()[:120].decode(errors="ignore").strip(".-") or "student"
