"""The codes that every edition of the verbal autopsy table shares."""

CAUSES = ("Stroke", "Diabetes", "Other")
SEXES = {1: "Male", 2: "Female"}
UNKNOWN_AGE = 999
WORD_PREFIX = "word_"
