"""The reference answers. Each imports by name: `from losslab_solutions import huber_loss`."""

from collections.abc import Callable
from typing import Any

from losslab_solutions.syllabus import EXERCISES

__all__ = list(EXERCISES)


def __getattr__(name: str) -> Callable[..., Any]:
    if name in EXERCISES:
        return EXERCISES[name].reference
    raise AttributeError(f"module 'losslab_solutions' has no attribute {name!r}")
