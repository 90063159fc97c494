"""Grade one submission. Nothing here knows an assignment, the gradebook or nbgrader."""
