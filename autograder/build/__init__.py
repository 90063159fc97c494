"""Turn the source notebooks into releases, solutions, handouts and gradebook rows."""
