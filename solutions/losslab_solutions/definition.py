"""What an exercise is. Its stub, answer, checks and documentation are all made from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from losslab_solutions.draw import Draw

Inputs = Sequence[tuple[Any, ...]]


@dataclass(frozen=True)
class Part:
    """Cases that must all be right for these points."""

    name: str
    points: float
    drawn: Callable[[Draw], Inputs]
    by_hand: Inputs = ()  # visible only, and small enough to work on paper
    # For a penalty: each case is also run with lam = 0, for that part, and this one
    # is earned by the difference.
    over: str = ""


@dataclass(frozen=True)
class Exercise:
    reference: Callable[..., Any]  # its docstring, which states the shapes, goes into the stub
    task: str  # Markdown, with the formula
    hints: Sequence[str]  # of rising strength, stopping short of the answer
    parts: Sequence[Part]
    model: Callable[..., Any]  # the same calculation in steps that can be got wrong
    symbolic: bool = False
    lists: tuple[str, ...] = ()  # names of the lists of arrays returned, if not one array
    edge: tuple[tuple[Any, ...], str] | None = None  # an input that may give nan, and a remark

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)
