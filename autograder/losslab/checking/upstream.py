"""Standing in for a student's wrong function while a later one that calls it is judged."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from losslab.checking.suite import visible_suite
from losslab.checking.values import from_json

# What the named function should return for these arguments. Raises Unanswered if it cannot say.
Oracle = Callable[[str, list[Any]], Any]


class Unanswered(Exception):
    pass


@contextlib.contextmanager
def standing_in(namespace: dict[str, Any], names: Sequence[str], oracle: Oracle) -> Iterator[None]:
    originals = {name: namespace[name] for name in names}
    namespace.update({name: _stand_in(name, own, oracle) for name, own in originals.items()})
    try:
        yield
    finally:
        namespace.update(originals)


def _stand_in(name: str, own: Callable[..., Any], oracle: Oracle) -> Callable[..., Any]:
    def call(*positional: Any, **named: Any) -> Any:
        return oracle(name, list(inspect.signature(own).bind(*positional, **named).args))

    return call


def recorded_oracle(exercise: str) -> Oracle:
    """Answers from calls that the build recorded: the student's side has no references."""

    def oracle(name: str, arguments: list[Any]) -> Any:
        calls = [
            (from_json(call["arguments"]), from_json(call["result"]))
            for call in visible_suite(exercise).upstream_calls
            if call["name"] == name
        ]
        for recorded, result in calls:
            if _same(recorded, arguments):
                return result
        if calls and all(np.shape(result) == np.shape(given[0]) for given, result in calls):
            return _element_by_element(calls, arguments)
        raise Unanswered(name)

    return oracle


def _same(recorded: Any, given: Any) -> bool:
    if isinstance(recorded, list):
        return len(recorded) == len(given) and all(map(_same, recorded, given))
    return np.shape(recorded) == np.shape(given) and np.allclose(recorded, given, 1e-9, 1e-12)


def _element_by_element(calls: list[tuple[list[Any], Any]], arguments: list[Any]) -> Any:
    """Serve a loop, or a reshaped call, from the entries of whole-array calls."""

    def rows(values: list[Any]) -> Any:
        return np.column_stack([array.ravel() for array in np.broadcast_arrays(*values)])

    table = np.vstack([rows([*given, result]) for given, result in calls])
    found = np.isclose(rows(arguments)[:, None], table[None, :, :-1], 1e-9, 1e-12).all(axis=2)
    if not found.any(axis=1).all():
        raise Unanswered
    return table[found.argmax(axis=1), -1].reshape(np.broadcast(*arguments).shape)[()]
