"""The student's side of the sandbox: it runs cells, then calls answers when it is told to."""

import ast
import builtins
import contextlib
import importlib
import io
import linecache
import math
import os
import socket
import sys
import traceback
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import sympy as sp

from losslab.checking import reading, running
from losslab.checking.suite import Task
from losslab.checking.upstream import Unanswered, standing_in
from losslab.checking.values import from_json, to_json
from losslab_grader.sandbox import wire
from losslab_grader.sandbox.channel import Channel
from losslab_grader.sandbox.kernel_stand_ins import Shell, parse_cell, skip_exposition
from losslab_grader.sandbox.limits import MEGABYTE, Limits

# What an instructor's own test is likely to rely on, put back before it runs.
_GUARDED = (np, np.testing, math, builtins)


def warm_up() -> None:
    """Do once, before forking, what every submission would otherwise pay for."""
    for module in ("data", "given", "earlier", "notation"):
        importlib.import_module(f"losslab.{module}")
    skip_exposition()
    for answer in (lambda x, n: sp.diff(n * sp.log(1 + sp.exp(x)), x) / 2, lambda x, n: x.oops):
        running.run(Task("", [{"x": 0.5, "n": 2}], symbolic=True), answer)
    running.run(Task("", [{"x": np.ones(2)}]), lambda x: np.mean(np.log(x) @ x))


class _Output(io.TextIOBase):
    def __init__(self, longest: int) -> None:
        self.text, self._longest = "", longest

    def write(self, text: str, /) -> int:
        self.text += text[: self._longest - len(self.text)]
        return len(text)


class _Snapshot:
    """The variables at one point, kept from what later cells do to them and to NumPy."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._kept = {name: _set_apart(name, value) for name, value in names.items()}
        self._modules = [(vars(module), dict(vars(module))) for module in (np, math)]

    def restore(self) -> None:
        self._names.clear()
        self._names.update(self._kept)
        for now, then in self._modules:
            now.update(then)


def _set_apart(name: str, value: Any) -> Any:
    small = type(value) in (dict, list, set, np.ndarray) and sys.getsizeof(value) < MEGABYTE
    return value.copy() if small and not name.startswith("__") else value


def serve(connection: socket.socket, scratch: Path, limits: Limits) -> None:
    os.chdir(scratch)
    sys.path.append(str(scratch))  # last, so that a student's numpy.py shadows nothing
    sys.stdin = io.StringIO()
    channel = Channel(connection, 64 * MEGABYTE)
    guest = _Guest(channel, limits)
    channel.send("ready")
    while True:
        command, arguments = channel.receive()
        channel.send({"result": getattr(guest, command)(*arguments)})


class _Guest:
    def __init__(self, channel: Channel, limits: Limits) -> None:
        self._channel, self._limits = channel, limits
        sys.modules["__main__"] = main = ModuleType("__main__")
        self._names = vars(main)
        shell = Shell(lambda source: exec(self._compiled(*self._parsed(source)), self._names))
        self._names.update(get_ipython=lambda: shell, display=print)
        self._snapshots: dict[str, _Snapshot] = {}
        self._from_tests: dict[str, Any] = {}
        self._pristine = [(module, dict(vars(module))) for module in _GUARDED]
        self._count = 0

    def cells(self, steps: list[dict[str, Any]]) -> list[dict[str, str]]:
        reports = []
        for index, step in enumerate(steps):
            if "snapshot" in step:
                self._snapshots[step["snapshot"]] = _Snapshot(self._names)
                reports.append({"output": "", "error": ""})
            else:
                reports.append(self._cell(index, step["source"], step["skip"]))
        return reports

    def _cell(self, index: int, source: str, skip: list[int]) -> dict[str, str]:
        output, errors = _Output(self._limits.output), []
        sys.stdout = sys.stderr = output
        statements, filename = list[ast.stmt](), ""
        if -1 not in skip:
            self._channel.send({"at": [index, -1]})
            try:
                statements, filename = self._parsed(source)
            except (SyntaxError, ValueError, RecursionError) as error:
                errors.append(_described(error))
        # One statement at a time, so that one that fails does not take the rest with it.
        for place, statement in enumerate(statements):
            if place in skip:
                continue
            if (
                not isinstance(statement, ast.FunctionDef)
                or statement.decorator_list
                or statement.args.defaults
            ):
                self._channel.send({"at": [index, place]})
            try:
                exec(self._compiled([statement], filename), self._names)
            except MemoryError:
                raise  # what filled the memory may still be held, so start again without it
            except BaseException as error:
                errors.append(_described(error))
        return {"output": output.text, "error": errors[0] if errors else ""}

    def _parsed(self, source: str) -> tuple[list[ast.stmt], str]:
        self._count += 1
        filename = f"<cell {self._count}>"
        tree, python = parse_cell(source, filename)
        linecache.cache[filename] = (len(python), None, python.splitlines(True), filename)
        return tree.body, filename

    @staticmethod
    def _compiled(statements: list[ast.stmt], filename: str) -> Any:
        return compile(ast.Module(statements, []), filename, "exec")

    def _restore(self, snapshot: str) -> None:
        self._snapshots[snapshot].restore()

    def uses(self, snapshot: str, name: str, candidates: list[str]) -> list[str]:
        self._restore(snapshot)
        return reading.functions_used(self._names.get(name), candidates)

    def run(self, snapshot: str, stored: dict[str, Any], mended: list[str]) -> dict[str, Any]:
        self._restore(snapshot)
        task = wire.task_from_json(stored)
        with standing_in(self._names, mended, self._ask):
            return wire.run_to_json(running.run(task, self._names.get(task.name)))

    def _ask(self, name: str, arguments: list[Any]) -> Any:
        try:
            self._channel.send({"ask": [name, to_json(arguments)]})
        except (TypeError, ValueError) as error:
            raise Unanswered(name) from error
        if (reply := self._channel.receive()) is None:
            raise Unanswered(name)
        if "raises" in reply:
            raise ValueError(reply["raises"])
        return from_json(reply["value"])

    def test(self, snapshot: str, setup: str, source: str) -> float | bool | None:
        """Run an instructor's test: True, its partial credit, False, or None for no answer yet."""
        self._restore(snapshot)
        self._names.update(self._from_tests)
        for module, pristine in self._pristine:
            vars(module).update(pristine)
        before, errors = dict(self._names), _Output(10)
        try:
            exec(self._compiled(*self._parsed(setup)), self._names)
            self._names.update(
                {k: v for k, v in before.items() if not isinstance(self._names[k], ModuleType)}
            )
            statements, filename = self._parsed(source)
            last = statements.pop() if statements and isinstance(statements[-1], ast.Expr) else None
            # A warning from right code is no reason to take points.
            with contextlib.redirect_stderr(errors), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                exec(self._compiled(statements, filename), self._names)
                value = None
                if isinstance(last, ast.Expr):
                    value = eval(compile(ast.Expression(last.value), filename, "eval"), self._names)
        except (NameError, NotImplementedError):
            return None
        except BaseException:
            return False
        finally:
            self._from_tests |= {k: v for k, v in self._names.items() if before.get(k) is not v}
        if isinstance(value, bool | np.bool_):
            return bool(value) and not errors.text
        if isinstance(value, int | float) and not errors.text:
            return float(value)
        return not errors.text


def _described(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "it calls exit(), which was ignored"
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__} on line {error.lineno}: {error.msg}"
    return traceback.format_exception_only(error)[0].strip()[: running.MAX_TEXT]
