"""The public checks, a module for each assignment. A course's own copies come before the installed ones."""

from helpers.course_folder import find_course, in_handout

if not in_handout() and (_course := find_course()):
    __path__.insert(0, str(_course / "helpers" / "checks"))
