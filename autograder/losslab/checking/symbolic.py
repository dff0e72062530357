"""Turning a symbolic answer into numbers, so that any equal form of it is right."""

import re
from typing import Any

import numpy as np
import sympy as sp

from losslab.checking.outcome import Outcome
from losslab.checking.reading import globals_used
from losslab.checking.suite import Task

DIGITS = 30
_SPELLINGS = {"haty": "yhat", "lambda": "lam", "lamda": "lam"}


def evaluate(task: Task, answer: Any) -> list[Outcome]:
    """The answer is an expression, or a function that builds one from the question's symbols."""
    symbols = {
        name: sp.Symbol(name, integer=True, positive=True)
        if isinstance(value, int)
        else sp.Symbol(name, real=True)
        for name, value in task.inputs[0].items()
    }
    # SymPy tells symbols apart by their assumptions, so an answer that differentiates one of the
    # notebook's expressions must be handed that expression's own symbols.
    for used in globals_used(answer).values():
        if isinstance(used, sp.Expr):
            symbols |= {str(each): each for each in used.free_symbols if str(each) in symbols}
    builds = callable(answer) and not isinstance(answer, sp.Basic)
    built = answer(*symbols.values()) if builds else answer
    if not isinstance(built, sp.Expr | int | float):
        kind = "None" if built is None else f"a value of type {type(built).__name__[:40]}"
        return [Outcome(instead=kind)] * len(task.inputs)

    expression = sp.sympify(built).doit()
    asked = {_plain(name): name for name in symbols}
    names = {symbol: asked.get(_plain(str(symbol))) for symbol in expression.free_symbols}
    if strangers := sorted(str(symbol) for symbol, name in names.items() if name is None):
        kind = f"an expression that still holds {', '.join(strangers)[:80]}"
        return [Outcome(instead=kind)] * len(task.inputs)
    return [
        _value(expression, {symbol: point[str(name)] for symbol, name in names.items()})
        for point in task.inputs
    ]


def _value(expression: Any, point: dict[Any, float]) -> Outcome:
    precise = {
        symbol: sp.Integer(value) if value == int(value) else sp.Float(value, DIGITS)
        for symbol, value in point.items()
    }
    number = sp.N(sp.sympify(expression.xreplace(precise)).doit(), DIGITS, chop=True)
    return Outcome({"": np.array(float(number) if number.is_real else np.nan)})


def _plain(name: str) -> str:
    letters = re.sub(r"[\\{}_^()]", "", name)
    return _SPELLINGS.get(letters, letters)
