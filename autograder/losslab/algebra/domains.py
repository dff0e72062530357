"""The values that a symbol may take."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from losslab.notation import LabelSymbol, ProbabilitySymbol

# A tuple (low, high) is an open interval, whose ends may hold other symbols; a list is a choice.
Domains = Mapping[Any, Any]


def domain_of(variable: Any, stated: Domains) -> Any:
    """The stated interval or choice, or None if only the symbol's assumptions limit it."""
    symbol = variable.base.label if isinstance(variable, sp.Indexed) else variable
    if variable in stated:
        return stated[variable]
    if isinstance(symbol, ProbabilitySymbol):
        return (0, 1)
    return [0, 1] if isinstance(symbol, LabelSymbol) else None


def variables_of(expression: Any) -> list[Any]:
    """Its free symbols and indexed entries, in a fixed order."""
    entries = expression.atoms(sp.Indexed)
    families = {entry.base.label for entry in entries}
    plain = {s for s in expression.free_symbols if isinstance(s, sp.Symbol)} - families
    return sorted(plain | entries, key=str)
