"""The lectures' figures, one module a lecture, so that each is one line in a notebook."""
