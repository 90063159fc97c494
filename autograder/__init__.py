"""The instructor's side of the kit: build, grade, feedback and export."""
