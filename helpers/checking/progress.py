"""Tell a student that a slow check is still at work."""

import contextlib
import contextvars
import sys
import threading
from collections.abc import Iterator

QUIET_SECONDS = 3.0


@contextlib.contextmanager
def showing_progress(label: str) -> Iterator[None]:
    screen = sys.stdout  # Taken now: while an answer runs, what it prints is discarded.
    done = threading.Event()

    def report() -> None:
        seconds = 0.0
        while not done.wait(1 if seconds else QUIET_SECONDS):
            seconds += 1 if seconds else QUIET_SECONDS
            print(
                f"\r{label}: {seconds:.0f} s so far. Interrupt the kernel to stop.",
                end="",
                file=screen,
                flush=True,
            )
        if seconds:
            print(f"\r{f'{label} took {seconds:.0f} s.':<{len(label) + 50}}", file=screen, flush=True)

    # The kernel finds the cell that output belongs to in the context.
    reporter = threading.Thread(target=contextvars.copy_context().run, args=[report], daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
