"""Turn the real studies' files into the course's tables.

Each table has a module of its name, with `FILES` and `prepare(files)`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudyFile:
    name: str
    url: str
    sha256: str | None  # None where `prepare` verifies the content instead of the bytes.
