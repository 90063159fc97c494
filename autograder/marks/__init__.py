"""Marks: reading them, late penalties, and marking reflections."""
