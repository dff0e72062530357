"""A course: nbgrader's folders and gradebook, made, graded and reported on."""
