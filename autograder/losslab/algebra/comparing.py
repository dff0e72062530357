"""Whether one line of a derivation follows from the last, and how sure we are."""

import contextlib
import ctypes
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import sympy as sp

from losslab.algebra.domains import Domains
from losslab.algebra.proving import is_zero
from losslab.algebra.sampling import Sample, samples

Status = Literal["proved", "agrees numerically", "cannot tell", "does not follow"]
ENOUGH_POINTS = 5


@dataclass(frozen=True)
class Comparison:
    status: Status
    # A counterexample; or, beside "agrees numerically", a point where only one side is real.
    witness: Sample | None = None


def compare(left: Any, right: Any, stated: Domains, seconds: float) -> Comparison:
    agreeing, lopsided = 0, None
    with _at_most(seconds / 2):
        for sample in samples(left, right, stated):
            if sample.differs:
                return Comparison("does not follow", sample)
            if sample.left is not None and sample.right is not None:
                agreeing += 1
            elif sample.left is not None or sample.right is not None:
                lopsided = lopsided or sample
    with _at_most(seconds / 2):
        if left == right or is_zero(sp.sympify(left - right), stated):
            return Comparison("proved")
    if agreeing >= ENOUGH_POINTS:
        return Comparison("agrees numerically", lopsided)
    return Comparison("cannot tell")


class _OutOfTime(BaseException):
    """Not an Exception, so that SymPy's own handlers let it through."""


@contextlib.contextmanager
def _at_most(seconds: float) -> Iterator[None]:
    """Abandon the block if it runs long or SymPy gives up. Windows has no alarm signal."""
    thread = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(seconds, interrupt, (thread, ctypes.py_object(_OutOfTime)))
    with contextlib.suppress(_OutOfTime, Exception):
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
