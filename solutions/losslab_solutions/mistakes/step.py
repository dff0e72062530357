"""A step of a calculation, and the ways to get it wrong.

An exercise's *model* does its calculation in steps. Running the model with one step swapped for
a slip is a wrong implementation of that exercise, and with two swapped, of both slips at once.
A slip so reaches every exercise whose model takes that step.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]
_swapped: ContextVar[dict["Step", Function]] = ContextVar("swapped")
_taken: ContextVar[list["Step"] | None] = ContextVar("taken", default=None)


@dataclass(frozen=True, eq=False)
class Slip:
    step: "Step"
    id: str
    message: str
    wrong: Function


class Step:
    def __init__(self, right: Function, taught_with: str = "") -> None:
        """`taught_with` names the exercise whose section covers the step, if it is not our own."""
        self.right, self.taught_with = right, taught_with
        self.slips: list[Slip] = []

    def slip(self, id: str, message: str, *forms: Function) -> None:
        """Add a mistake. Give several forms if it shows in the results in several ways."""
        self.slips += [Slip(self, id, message, wrong) for wrong in forms]

    def __call__(self, *arguments: Any) -> Any:
        if (taken := _taken.get()) is not None and self not in taken:
            taken.append(self)
        return _swapped.get({}).get(self, self.right)(*arguments)


def with_slips(model: Function, slips: Sequence[Slip]) -> Function:
    def wrong(*arguments: Any) -> Any:
        token = _swapped.set({slip.step: slip.wrong for slip in slips})
        try:
            return model(*arguments)
        finally:
            _swapped.reset(token)

    return wrong


@contextlib.contextmanager
def steps_taken() -> Iterator[list[Step]]:
    taken: list[Step] = []
    token = _taken.set(taken)
    try:
        yield taken
    finally:
        _taken.reset(token)
