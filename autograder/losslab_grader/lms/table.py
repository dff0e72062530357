"""A delimited text file in which single cells can be changed and every other byte kept.

The csv module cannot do this: it does not say where a cell was, or how it was quoted.
"""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass

SEPARATORS = (",", ";", "\t", "|")
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Cell:
    value: str  # without quotes or surrounding space
    start: int
    end: int
    quoted: bool


@dataclass(frozen=True)
class Row:
    number: int  # from 1, as a spreadsheet shows it
    cells: tuple[Cell, ...]

    def value(self, column: int) -> str:
        return self.cells[column].value if column < len(self.cells) else ""

    @property
    def values(self) -> list[str]:
        return [cell.value for cell in self.cells]


class Table:
    def __init__(self, content: bytes, separator: str) -> None:
        self.separator = separator
        self._codec = _UTF16.get(content[:2], "utf-8")
        # Either handler gives back the very bytes that it could not decode.
        self._errors = "surrogateescape" if self._codec == "utf-8" else "surrogatepass"
        self._text = content.decode(self._codec, self._errors)
        self.rows = [row for row in self._split() if any(row.values)]

    def with_column(self, column: int, values: Mapping[Row, str]) -> bytes:
        """The file again, with `values` in that column of their rows."""
        pieces, position = [], 0
        for row in sorted(values, key=lambda row: row.number):
            missing = column + 1 - len(row.cells)  # spreadsheets may drop empty cells at the end
            cell = row.cells[-1 if missing > 0 else column]
            value = values[row]
            if cell.quoted or self.separator in value:
                value = f'"{value}"'
            pieces.append(self._text[position : cell.end if missing > 0 else cell.start])
            pieces.append(self.separator * missing + value)
            position = cell.end
        return "".join([*pieces, self._text[position:]]).encode(self._codec, self._errors)

    def _split(self) -> list[Row]:
        separator = re.escape(self.separator)
        pattern = re.compile(
            rf'(?P<cell> *"(?P<quoted>[^"]*(?:""[^"]*)*)" *|[^{separator}\r\n]*)'
            rf"(?P<after>{separator}|\r*\n|\r|\Z)"
        )
        rows: list[Row] = []
        cells = []
        for match in pattern.finditer(self._text, pos=int(self._text.startswith("\ufeff"))):
            quoted = match["quoted"] is not None
            value = match["quoted"].replace('""', '"') if quoted else match["cell"]
            cells.append(Cell(value.strip(), *match.span("cell"), quoted))
            if match["after"] != self.separator:
                rows.append(Row(len(rows) + 1, tuple(cells)))
                cells = []
        return rows
