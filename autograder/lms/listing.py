"""Lists for the terminal."""

from collections.abc import Sequence


def listed(heading: str, items: Sequence[str]) -> list[str]:
    return [f"{heading} ({len(items)}):", *(f"  {item}" for item in items)] if items else []
