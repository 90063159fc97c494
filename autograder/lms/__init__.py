"""Submissions from a learning management system (LMS), and marks back to it."""
