"""What a notebook expects of its kernel, without one."""

import ast
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import losslab
from losslab import derivation, figures

LECTURE_FIGURES = [
    "logistic",
    "regularised",
    "regression",
    "multiclass",
    "propagation",
    "network",
    "stable",
    "training",
]


def parse_cell(source: str, filename: str) -> tuple[ast.Module, str]:
    """The cell's statements, and the Python text that their line numbers refer to."""
    try:
        return ast.parse(source, filename), source
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        python = TransformerManager().transform_cell(source)
        return ast.parse(python, filename), python


class Shell:
    """Runs the Python inside a magic, and skips shell commands and every other magic."""

    def __init__(self, run: Callable[[str], None]) -> None:
        self._run = run

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "time":
            self._run(line)
        elif name == "run" and line.strip().endswith(".py"):
            self._run(Path(line.split()[-1]).read_text())

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("time", "capture"):
            self._run(cell)
        elif name == "writefile":
            Path(line.split()[-1]).write_text(cell)

    def system(self, command: str) -> list[str]:
        return []

    getoutput = system


class _NoFigures(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *arguments, **options: None


def skip_exposition() -> None:
    """Drawing and proving are slow, and cannot change an answer."""
    for name in LECTURE_FIGURES:
        sys.modules[f"losslab.figures.{name}"] = module = _NoFigures(name)
        setattr(figures, name, module)
    vars(losslab).update(steps=derivation.unchecked, typeset=lambda: None)
