"""Text for the instructor's terminal."""


def printable(text: str) -> str:
    """File names and error messages come from students, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
