"""Trying to prove that an expression is zero. False means only that no proof was found."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import sympy as sp

from losslab.algebra.domains import Domains, domain_of, variables_of

MOST_CHOICES = 64


def is_zero(difference: Any, stated: Domains) -> bool:
    difference = difference.replace(
        lambda part: isinstance(part, sp.log) and part.args[0].has(sp.Product),
        lambda log: _log_of_product(log.args[0], stated),
    ).doit()

    def term_by_term(expression: Any) -> bool:
        return all(_is_zero(term, stated) for term in _summands(expression).values())

    # Splitting a sum lets SymPy evaluate the terms that do not hold its index.
    return term_by_term(difference) or (
        difference.has(sp.Sum) and term_by_term(sp.expand(difference).doit())
    )


def _log_of_product(argument: Any, stated: Domains) -> Any:
    factors = sp.Mul.make_args(argument)
    insides = [factor.function if isinstance(factor, sp.Product) else factor for factor in factors]
    if not all(_is_positive(inside, stated) for inside in insides):
        return sp.log(argument)
    return sp.Add(
        *(
            sp.Sum(sp.log(factor.function), *factor.limits)
            if isinstance(factor, sp.Product)
            else sp.log(factor)
            for factor in factors
        )
    )


def _is_positive(expression: Any, stated: Domains) -> bool:
    return all(sp.factor(case).is_positive for case in _cases(expression, stated))


def _summands(expression: Any) -> dict[frozenset[Any], Any]:
    """Gather what stands under the same summation signs, so that each can be shown to be zero."""
    gathered: dict[frozenset[Any], Any] = {}

    def gather(part: Any, factor: Any, limits: frozenset[Any]) -> None:
        holding_sums = [each for each in sp.Mul.make_args(part) if each.has(sp.Sum)]
        if isinstance(part, sp.Sum) and _is_simple(part, factor, limits):
            gather(part.function, factor, limits | set(part.limits))
        elif part.is_Add and holding_sums:
            for term in part.args:
                gather(term, factor, limits)
        elif part.is_Mul and len(holding_sums) == 1:
            gather(holding_sums[0], factor * part / holding_sums[0], limits)
        else:
            gathered[limits] = gathered.get(limits, 0) + factor * part

    gather(expression, sp.Integer(1), frozenset())
    return gathered


def _is_simple(total: Any, factor: Any, outer: frozenset[Any]) -> bool:
    """Finite, with indices of its own that no limit or outside factor mentions."""
    indices = set(total.variables)
    bounds = sp.Tuple(*(limit[1:] for limit in [*total.limits, *outer]))
    taken = factor.free_symbols | bounds.free_symbols | {limit[0] for limit in outer}
    return len(indices) == len(total.limits) and not (indices & taken or bounds.has(sp.oo, -sp.oo))


def _is_zero(expression: Any, stated: Domains) -> bool:
    if expression == 0 or sp.expand(expression) == 0:
        return True
    if expression.has(sp.Sum, sp.Product, sp.Derivative, sp.Integral):
        # Its entries depend on bound variables, so they cannot be replaced one by one.
        return bool(sp.simplify(expression) == 0)
    return all(_vanishes(case) for case in _cases(expression, stated))


def _cases(expression: Any, stated: Domains) -> Iterator[Any]:
    """The expression with each limited variable rewritten so that SymPy knows its range."""
    choices = {}
    for variable in variables_of(expression):
        domain = domain_of(variable, stated)
        if isinstance(domain, list):
            choices[variable] = domain
        elif domain is not None:
            expression = expression.xreplace({variable: _inside(*map(sp.sympify, domain))})
    combinations = list(itertools.islice(itertools.product(*choices.values()), MOST_CHOICES + 1))
    if len(combinations) > MOST_CHOICES:
        yield expression
        return
    for values in combinations:
        yield expression.xreplace(dict(zip(choices, map(sp.sympify, values), strict=True)))


def _inside(low: Any, high: Any) -> Any:
    t = sp.Dummy(positive=True)
    if low == -sp.oo:
        return sp.Dummy(real=True) if high == sp.oo else high - t
    return low + t if high == sp.oo else low + (high - low) * t / (1 + t)


def _split_logs(expression: Any) -> Any:
    """Factor inside each log and expand it. SymPy splits only what it knows to be positive."""
    factored = expression.replace(sp.log, lambda inside: sp.log(sp.factor(sp.together(inside))))
    return sp.expand(sp.expand_log(factored))


_TACTICS: tuple[Callable[[Any], Any], ...] = (
    lambda e: e,
    lambda e: sp.expand(sp.numer(sp.together(e))),
    _split_logs,
    lambda e: _split_logs(e.rewrite(sp.exp)),
    sp.simplify,
)


def _vanishes(expression: Any) -> bool:
    if any(tactic(expression) == 0 for tactic in _TACTICS[:3]):
        return True
    if expression.has(sp.Abs, sp.Piecewise, sp.Max, sp.Min, sp.sign):
        for symbol in sorted(expression.free_symbols, key=str):
            if symbol.is_real and not (symbol.is_positive or symbol.is_negative):
                t = sp.Dummy(positive=True)
                if all(_vanishes(expression.subs(symbol, value)) for value in (t, -t, 0)):
                    return True
        expression = sp.piecewise_fold(expression.rewrite(sp.Piecewise))
    return any(tactic(expression) == 0 for tactic in _TACTICS[3:])
