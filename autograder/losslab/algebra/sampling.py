"""Comparing two expressions at sampled points, in high precision."""

import random
from dataclasses import dataclass
from typing import Any

import sympy as sp

from losslab.algebra.domains import Domains, domain_of, variables_of

DIGITS = 40
POINTS = 24
_ROUND = [sp.Rational(n) for n in ("2", "-1", "1/2", "3", "-3", "-1/2", "1", "0")]


@dataclass(frozen=True)
class Sample:
    point: dict[Any, Any]
    left: Any  # None where that side has no real value
    right: Any
    differs: bool


def samples(left: Any, right: Any, stated: Domains) -> Any:
    """Round numbers first, so that a counterexample can be checked by hand."""
    chance = random.Random(0)
    pair = sp.Tuple(left, right)
    # A typed 0.1 is not exactly a tenth.
    slack = 1e-12 if pair.has(sp.Float) else 1e-25
    counts = sorted(_counts(pair), key=str)
    unrolled: dict[tuple[int, ...], Any] = {}
    for attempt in range(POINTS):
        sizes = tuple(2 + (attempt + place) % 2 for place in range(len(counts)))
        point = dict(zip(counts, map(sp.Integer, sizes), strict=True))
        if sizes not in unrolled:
            unrolled[sizes] = sp.Tuple(*(side.subs(point).doit() for side in pair))
        sides = unrolled[sizes]
        for variable in variables_of(sp.Tuple(sides, *_ends(stated))):
            _choose(variable, point, stated, chance, attempt)
        a, b = (_real_value(side, point) for side in sides)
        both = a is not None and b is not None
        yield Sample(point, a, b, both and bool(abs(a - b) > slack * max(1, abs(a), abs(b))))


def _counts(expression: Any) -> set[Any]:
    totals = expression.atoms(sp.Sum, sp.Product)
    bounds = sp.Tuple(*(limit[1:] for total in totals for limit in total.limits))
    return set(bounds.free_symbols & expression.free_symbols)


def _ends(stated: Domains) -> list[Any]:
    return [sp.sympify(end) for domain in stated.values() for end in domain]


def _choose(
    variable: Any, point: dict[Any, Any], stated: Domains, chance: random.Random, attempt: int
) -> None:
    if variable in point:
        return
    domain = domain_of(variable, stated)
    if isinstance(domain, list):
        point[variable] = sp.sympify(chance.choice(domain))
        return
    if attempt < 8:
        value = chance.choice(_ROUND)
    else:
        value = sp.Rational(chance.randint(-999, 999), chance.choice([30, 300, 300, 1000]))
    if domain is not None:
        for other in variables_of(sp.Tuple(*domain)):
            _choose(other, point, stated, chance, attempt)
        value = _within(value, *(sp.sympify(end).xreplace(point) for end in domain))
    else:
        value = sp.ceiling(value) if variable.is_integer else value
        if value == 0 and variable.is_zero is False:
            value = sp.Integer(1)
        if variable.is_nonnegative or variable.is_nonpositive:
            value = abs(value) * (1 if variable.is_nonnegative else -1)
        if variable.is_even or variable.is_odd:
            value = 2 * value - int(bool(variable.is_odd))
    point[variable] = value


def _within(value: Any, low: Any, high: Any) -> Any:
    size = abs(value) or sp.Rational(1, 4)
    if low == -sp.oo:
        return value if high == sp.oo else high - size
    return low + size if high == sp.oo else low + (high - low) * size / (1 + size)


def _real_value(expression: Any, point: dict[Any, Any]) -> Any:
    try:
        value = sp.N(sp.sympify(expression.xreplace(point)).doit(), DIGITS, chop=1e-35)
    except (TypeError, ValueError, ZeroDivisionError, OverflowError):
        return None
    return value if value.is_Number and value.is_finite else None
