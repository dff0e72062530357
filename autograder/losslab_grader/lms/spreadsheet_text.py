"""CSV files that we compose, in which a student's text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")  # some spreadsheets trim spaces first


def csv_bytes(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    """UTF-8 CSV. None is an empty cell, and a would-be formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in (header, *rows):
        writer.writerow(_inert(cell) for cell in row)
    # File names need not be valid Unicode.
    return text.getvalue().encode("utf-8", "backslashreplace")


def _inert(cell: object) -> str:
    text = "" if cell is None else str(cell).replace("\0", "")
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
