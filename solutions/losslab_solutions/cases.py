"""Drawing an exercise's cases, visible or hidden, and working out their right results."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from losslab.checking.running import run
from losslab.checking.suite import Case, Suite, Task
from losslab.checking.values import Arguments, Pieces
from losslab_solutions.definition import Exercise
from losslab_solutions.draw import Draw
from losslab_solutions.syllabus import upstream_of


def suite_of(exercise: Exercise, cases: list[Case]) -> Suite:
    parts = {part.name: float(part.points) for part in exercise.parts}
    return Suite(
        exercise.name,
        parts,
        cases,
        symbolic=exercise.symbolic,
        lists=exercise.lists,
        upstream=upstream_of(exercise.name),
    )


def scored_cases(exercise: Exercise, seed: int, by_hand: bool) -> list[Case]:
    draw, cases = Draw(seed, exercise.name), list[Case]()
    for part in exercise.parts:
        for values in [*(part.by_hand if by_hand else ()), *part.drawn(draw)]:
            arguments, baseline = _named(exercise, values), None
            if part.over:
                plain, baseline = arguments | {"lam": 0.0}, len(cases)
                cases.append(Case(plain, _expected(exercise, plain), part.over))
            cases.append(Case(arguments, _expected(exercise, arguments), part.name, baseline))
    return cases


def diagnostic_cases(exercise: Exercise, scored: list[Case]) -> Iterator[Case]:
    """Unscored cases: the last one with each argument changed in turn, then the edge case."""
    base = scored[-1]
    for name, value in base.arguments.items():
        for other in _variations(value, exercise.symbolic):
            arguments = base.arguments | {name: other}
            expected = _expected(exercise, arguments)
            if _differ(expected, base.expected):
                yield Case(arguments, expected, None, varies=(name, len(scored) - 1))
                break
    if exercise.edge:
        values, remark = exercise.edge
        arguments = _named(exercise, values)
        shapes = {name: np.zeros_like(a) for name, a in _expected(exercise, arguments).items()}
        yield Case(arguments, shapes, None, remark=remark)


def _variations(value: Any, symbolic: bool) -> Iterator[Any]:
    """Other valid values of the same shape."""
    if isinstance(value, int):
        yield value + 1
    elif isinstance(value, float):
        yield 1 - value if symbolic and value in (0, 1) else round(value * 0.9, 4)
    elif isinstance(value, list):
        yield [(array * 0.5).round(3) for array in value]
    elif isinstance(value, np.ndarray):
        yield np.roll(value, 1, axis=0)
        yield (value * 0.5).round(3)


def _differ(one: Pieces, other: Pieces) -> bool:
    return any(
        one[name].shape != other[name].shape or not np.allclose(one[name], other[name], 1e-3, 1e-4)
        for name in one
    )


def _named(exercise: Exercise, values: tuple[Any, ...]) -> Arguments:
    return dict(zip(inspect.signature(exercise.reference).parameters, values, strict=True))


def _expected(exercise: Exercise, arguments: Arguments) -> Pieces:
    task = Task(exercise.name, [arguments], exercise.symbolic, exercise.lists)
    [outcome] = run(task, exercise.reference).outcomes
    assert outcome.pieces is not None, f"The reference for {exercise.name} gave {outcome}"
    return outcome.pieces
