"""`steps`: typeset a chain of equal expressions, and check every link."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import sympy as sp

from losslab import cards
from losslab.algebra.comparing import compare
from losslab.algebra.domains import Domains
from losslab.algebra.sampling import Sample
from losslab.notation import latex

SECONDS_A_LINE = 4.0
SECONDS_IN_ALL = 8.0
_MARKS = {
    "proved": (cards.GOOD, "✓"),
    "agrees numerically": (cards.WAITING, "≈"),
    "cannot tell": (cards.NEUTRAL, "?"),
    "does not follow": (cards.BAD, "✗"),
    "to do": (cards.NEUTRAL, "…"),
}


@dataclass(frozen=True)
class Line:
    expression: Any  # None for a gap that the student has yet to fill
    reason: str
    status: str = ""  # empty for the first line, and for those after a fault or a gap
    witness: Sample | None = None


@dataclass(frozen=True)
class Derivation:
    lines: tuple[Line, ...]

    @property
    def status(self) -> str:
        """The weakest link: "proved" only if every line is."""
        found = {line.status for line in self.lines}
        order = ("does not follow", "to do", "cannot tell", "agrees numerically")
        return next((status for status in order if status in found), "proved")

    @property
    def first_wrong(self) -> int | None:
        """The number, from 1, of the first line that does not follow."""
        statuses = [line.status for line in self.lines]
        return statuses.index("does not follow") + 1 if "does not follow" in statuses else None

    def qed(self) -> Any:
        """Assert that the chain holds, and return its last line."""
        # A slow machine may run out of time for a proof; that should not stop the lecture.
        assert self.status in ("proved", "agrees numerically"), str(self)
        return self.lines[-1].expression

    def __bool__(self) -> bool:
        return self.status in ("proved", "agrees numerically")

    def __str__(self) -> str:
        rows = []
        for number, line in enumerate(self.lines, 1):
            notes = "; ".join(filter(None, [line.reason, line.status, _witnessed(line, False)]))
            shown = "..." if line.expression is None else line.expression
            rows.append(f"({number}) {'=' if number > 1 else ' '} {shown}    [{notes}]")
        return "\n".join(rows).replace("    []", "")

    def _ipython_display_(self) -> None:
        """`steps` has shown it already."""


def steps(*chain: Any, name: str = "", where: Domains | None = None, sheet: str = "") -> Derivation:
    """Show a chain of equal expressions, and mark the first line that does not follow.

    Each line is a SymPy expression, a pair `(expression, "reason")`, or `...` for a gap.
    `name` is LaTeX for the left-hand side. `where` limits symbols, to an open interval
    `{e: (delta, sp.oo)}` or to a choice `{y: [0, 1]}`. `sheet` titles the result on the
    course's formula sheet.
    """
    derivation = Derivation(tuple(_checked(list(unchecked(*chain).lines), where or {})))
    last = derivation.lines[-1].expression
    record = {"status": derivation.status}
    if sheet:
        record |= {"sheet": sheet, "formula": f"{name} = {latex(last)}"}
    richer = {"text/markdown": _markdown(derivation.lines, name)}
    cards.show(str(derivation), richer, {"losslab": record})
    return derivation


def unchecked(*chain: Any, **display_options: Any) -> Derivation:
    """The chain as it was given, with nothing proved or shown."""
    if len(chain) == 1 and isinstance(chain[0], list):
        chain = tuple(chain[0])
    if not chain:
        raise ValueError("losslab.steps needs at least one expression.")
    return Derivation(tuple(map(_line, chain)))


def _line(entry: Any) -> Line:
    expression, reason = entry if isinstance(entry, tuple) else (entry, "")
    if expression is ... or expression is None:
        return Line(None, reason)
    if not isinstance(expression, sp.Expr | int | float):
        raise TypeError(
            f"Each line of losslab.steps is a SymPy expression, not a {type(expression).__name__}."
        )
    return Line(sp.sympify(expression), reason)


def _checked(lines: list[Line], where: Domains) -> list[Line]:
    deadline = time.monotonic() + SECONDS_IN_ALL
    for index, line in enumerate(lines):
        if line.expression is None:
            lines[index] = Line(None, line.reason, "to do")
            break
        if index:
            seconds = min(SECONDS_A_LINE, max(0.4, deadline - time.monotonic()))
            found = compare(lines[index - 1].expression, line.expression, where, seconds)
            lines[index] = Line(line.expression, line.reason, found.status, found.witness)
            if found.status == "does not follow":
                break
    return lines


def _witnessed(line: Line, typeset: bool) -> str:
    if not line.witness:
        return ""
    point = ", ".join(
        f"${latex(name)} = {value}$" if typeset else f"{name} = {value}"
        for name, value in line.witness.point.items()
    )
    at = f"At {point}, " if point else "Here "
    if line.status != "does not follow":
        return f"{at}only one of the two lines has a real value."
    before, after = float(line.witness.left), float(line.witness.right)
    digits = 6 if f"{before:.6g}" != f"{after:.6g}" else 17
    return f"{at}the line above is {before:.{digits}g} and this one is {after:.{digits}g}."


def _as_markup(reason: str) -> str:
    """Inside $...$ an HTML escape would reach MathJax as it is."""
    pieces = reason.split("$")
    pieces[::2] = [escape(text, quote=False) for text in pieces[::2]]
    pieces[1::2] = [math.replace("<", r"\lt ").replace(">", r"\gt ") for math in pieces[1::2]]
    return "$".join(pieces)


def _markdown(lines: Sequence[Line], name: str) -> str:
    """One row a line. Markdown, since every notebook viewer typesets the mathematics in it."""
    rows = []
    for index, line in enumerate(lines):
        formula = r"\ldots" if line.expression is None else latex(line.expression)
        lead = f"{name} =" if index == 0 and name else "=" if index else ""
        if index and name:
            lead = rf"\phantom{{{name}}} ="
        note = _as_markup(line.reason)
        if line.status:
            colour, mark = _MARKS[line.status]
            note += f' <b style="color:rgb({colour});white-space:nowrap">{mark} {line.status}</b>'
        if line.witness:
            note += "<br>" + _witnessed(line, True)
        rows.append(
            '<div style="display:flex;flex-wrap:wrap;align-items:center;gap:0 2em;padding:5px 0;'
            'border-bottom:1px solid rgba(128,128,128,.2);max-width:62em">'
            rf"<div>$\displaystyle {lead} {formula}$</div>"
            f'<div style="margin-left:auto;text-align:right">{note}</div></div>'
        )
    return "\n".join(rows)
