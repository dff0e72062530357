"""The HTML pages. Each is one file, loads nothing, and escapes all that a student wrote."""
