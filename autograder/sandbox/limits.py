"""What one submission may use."""

from dataclasses import dataclass

MEGABYTE = 2**20
MAX_SUBMITTED_FILES = 5_000


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # For one cell or one call. Time spent waiting for a busy processor is not counted.
    memory_mb: int = 2048
    disk_mb: int = 1024
    submission_mb: int = 200
    processes: int = 32
