"""Which of the lecture's own cells a student's code needs. The rest are not run again."""

import ast
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from losslab_grader.marking.assignment import Assignment
from losslab_grader.marking.rebuilding import Slot

_IPYTHON_LINE = re.compile(r"^([ \t]*)(?:[%!?].*|[\w.]+\?+\s*)$", re.M)


@dataclass(frozen=True)
class Names:
    binds: frozenset[str]
    reads_now: frozenset[str]
    reads_when_called: frozenset[str]


def slots_to_run(slots: Sequence[Slot], assignment: Assignment) -> set[int]:
    code = {index: slot for index, slot in enumerate(slots) if slot.kind == "code"}
    tests = {i: s.origin for i, s in code.items() if s.origin and s.origin.is_test and not s.own}
    stubs = {i for i, s in code.items() if s.origin and s.origin.is_answer and not s.own}
    runnable = code.keys() - tests.keys() - stubs
    names = {index: names_in(code[index].source) for index in runnable}
    names |= {index: names_in(test.own_test) for index, test in tests.items()}

    def binders(name: str) -> list[int]:
        return sorted(index for index in runnable if name in names[index].binds)

    waiting = [*tests, *(index for name in assignment.exercises for index in binders(name))]
    # An edited lecture cell is run if it is needed, or imports names that we cannot list.
    waiting += [
        index
        for index in runnable
        if code[index].own and (not code[index].edited_exposition or "import" in code[index].source)
    ]
    waiting += [i for i in runnable if code[i].origin is assignment.setup is not None]
    needed = set()
    while waiting:
        if (index := waiting.pop()) not in needed:
            needed.add(index)
            for name in names[index].reads_now:
                waiting += [each for each in binders(name) if each < index][-1:]
            for name in names[index].reads_when_called:
                waiting += binders(name)
    return needed & runnable


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = ast.parse(_IPYTHON_LINE.sub(r"\1pass", source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    binds, now, later = set[str](), set[str](), set[str]()
    for statement in statements:
        nodes = list(ast.walk(statement))
        loads = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        stores = {
            n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)
        }
        stores |= {(n.asname or n.name).split(".")[0] for n in nodes if isinstance(n, ast.alias)}
        stores |= {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        loads -= {n.arg for n in nodes if isinstance(n, ast.arg)}
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            later |= loads - stores
            binds.add(statement.name)
            continue
        if any(isinstance(node, ast.Lambda | ast.FunctionDef) for node in nodes):
            later |= loads - stores
        altered = _altered(nodes)
        now |= (loads | altered) - binds
        binds |= stores | altered
    return Names(frozenset(binds), frozenset(now), frozenset(later))


def _altered(nodes: Sequence[ast.AST]) -> set[str]:
    """Variables that are changed in place: `x += 1`, `x[0] = 1`, `x.append(1)`."""
    targets: list[ast.expr] = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    for node in nodes:
        if (
            isinstance(node, ast.Subscript | ast.Attribute)
            and isinstance(node.ctx, ast.Store)
            or isinstance(node, ast.Attribute)
            and node.attr in ("append", "extend", "update", "add")
        ):
            targets.append(node.value)
    return {target.id for target in targets if isinstance(target, ast.Name)}
