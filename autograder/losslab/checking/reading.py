"""Which names an answer reads. This explains a failure; it never decides a score."""

import dis
import linecache
from collections.abc import Iterator, Sequence
from functools import lru_cache
from numbers import Number
from types import CodeType, FunctionType
from typing import Any

import numpy as np


def namespace_of(answer: object) -> dict[str, Any]:
    function = _function_in(answer)
    return function.__globals__ if function else {}


def globals_used(answer: object) -> dict[str, Any]:
    """The globals that the answer names, directly or through its helpers."""
    namespace, seen, waiting = namespace_of(answer), set[str](), [answer]
    while waiting:
        function = _function_in(waiting.pop())
        if function and function.__globals__ is namespace:
            new = {name for code in _codes(function.__code__) for name in code.co_names} - seen
            seen |= new
            waiting += [namespace.get(name) for name in new]
    return {name: namespace[name] for name in sorted(seen) if name in namespace}


def functions_used(answer: object, candidates: Sequence[str]) -> list[str]:
    used = globals_used(answer)
    return [name for name in candidates if callable(used.get(name))]


def unread_arguments(answer: object) -> tuple[str, ...]:
    function = _function_in(answer)
    if not function:
        return ()
    code = function.__code__
    read = _loads(code)[0]
    return tuple(name for name in code.co_varnames[: code.co_argcount] if name not in read)


def data_globals(answer: object) -> dict[str, str]:
    """Notebook variables holding data that the answer reads, each with its line."""
    function = _function_in(answer)
    if not function:
        return {}
    return {
        name: linecache.getline(function.__code__.co_filename, line).strip()[:300]
        for name, line in _loads(function.__code__)[1].items()
        if _is_data(function.__globals__.get(name))
    }


def _is_data(value: object) -> bool:
    return isinstance(value, np.ndarray | Number | list) or (
        type(value).__name__.endswith(("Symbol", "IndexedBase"))
    )


def _function_in(answer: object) -> FunctionType | None:
    inner = answer.pyfunc if isinstance(answer, np.vectorize) else answer
    return inner if isinstance(inner, FunctionType) else None


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


@lru_cache(maxsize=64)
def _loads(function: CodeType) -> tuple[set[str], dict[str, int]]:
    local_names: set[str] = set()
    global_lines: dict[str, int] = {}
    for code in _codes(function):
        starts, line = dict(dis.findlinestarts(code)), code.co_firstlineno
        for step in dis.get_instructions(code):
            line = starts.get(step.offset) or line
            if step.opname == "LOAD_GLOBAL":
                global_lines.setdefault(step.argval, line)
            elif "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
                # Python 3.13 loads two names in one instruction.
                local_names.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return local_names, global_lines
