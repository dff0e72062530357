"""The three ways to ask about an answer: `check`, `assess` and `ready`."""

import inspect
from typing import Any

from losslab import cards
from losslab.checking.marking import mark
from losslab.checking.running import LocalAnswers
from losslab.checking.suite import UnknownExercise, visible_suite
from losslab.checking.verdict import Verdict

_FROM_NOTEBOOK: Any = object()


def assess(name: str, answer: object) -> Verdict:
    """Judge `answer` to the exercise `name` on the visible cases. Displays and raises nothing."""
    try:
        suite = visible_suite(name)
    except UnknownExercise as unknown:
        return Verdict(str(name), "unknown exercise", 0.0, 0.0, findings=(str(unknown),))
    return mark(suite, LocalAnswers(name, answer))


def check(name: Any, answer: object = _FROM_NOTEBOOK) -> cards.Points | None:
    """Show how the exercise `name` stands: `check("sigmoid")`, or `check(sigmoid)`."""
    if callable(name):
        name, answer = getattr(name, "__name__", ""), name
    if answer is _FROM_NOTEBOOK:
        answer = _callers_names().get(str(name))
    verdict = assess(name, answer)
    cards.show_verdict(verdict)
    # nbgrader's Validate reads a cell's result as its score, and no result as full marks.
    return None if verdict.passed or verdict.status == "upstream" else cards.Points(0)


def ready(*names: str) -> bool:
    """Whether these exercises all pass. If not, shows which ones the cell is waiting for."""
    defined = _callers_names()
    waiting = [name for name in names if not assess(name, defined.get(name)).passed]
    if waiting:
        cards.show_waiting(waiting)
    return not waiting


def _callers_names() -> dict[str, Any]:
    frame = inspect.currentframe()
    assert frame and frame.f_back and frame.f_back.f_back
    caller = frame.f_back.f_back
    return {**caller.f_globals, **caller.f_locals}
