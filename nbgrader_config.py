from autograder.nbgrader_setup import configure, use_engine

c = get_config()  # noqa: F821
configure(c)

# Remove this line, and `nbgrader autograde` uses its default preprocessors: one at a time, and unconfined.
use_engine()
