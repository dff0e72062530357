"""Calling an answer on a task's inputs. Nothing here knows what is right."""

import contextlib
import io
import linecache
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from losslab.checking import reading
from losslab.checking.outcome import Outcome, Run
from losslab.checking.suite import Task
from losslab.checking.upstream import Oracle, recorded_oracle, standing_in
from losslab.checking.values import Arguments, NotNumbers, as_pieces, copied, unchanged

MAX_TEXT = 300
answering: ContextVar[str] = ContextVar("answering", default="")  # the exercise being run


class LocalAnswers:
    """An answer in this process, with whatever it can reach through its globals."""

    def __init__(
        self,
        name: str,
        answer: object,
        oracle_for: Callable[[str], Oracle] = recorded_oracle,
    ) -> None:
        self._name, self._answer, self._oracle_for = name, answer, oracle_for
        self._namespace = reading.namespace_of(answer)

    def upstream_of(self, task: Task) -> list[str]:
        return reading.functions_used(self._answer_to(task), task.upstream)

    def run(self, task: Task, mended: Sequence[str] = ()) -> Run:
        with standing_in(self._namespace, mended, self._oracle_for(task.name)):
            return run(task, self._answer_to(task))

    def _answer_to(self, task: Task) -> object:
        return self._answer if task.name == self._name else self._namespace.get(task.name)


def run(task: Task, answer: Any) -> Run:
    if answer is None:
        return Run(problem=f"`{task.name}` is not defined yet. Run the cell that defines it.")
    with _quietly(task.name) as output:
        if task.symbolic:
            from losslab.checking.symbolic import evaluate

            try:
                outcomes = evaluate(task, answer)
            except (Exception, SystemExit) as error:
                outcomes = [_failure(error, answer)] * len(task.inputs)
        elif callable(answer):
            outcomes = [_call(answer, arguments, task, output) for arguments in task.inputs]
        else:
            kind = type(answer).__name__[:40]
            return Run(
                problem=f"`{task.name}` should be a function, but is a value of type {kind}. "
                "Did a later line reuse the name?"
            )
    return Run(
        outcomes,
        unread_arguments=reading.unread_arguments(answer),
        globals_read=reading.data_globals(answer),
    )


class _Sink(io.StringIO):
    used = False

    def write(self, text: str, /) -> int:
        self.used = True
        return len(text)


@contextlib.contextmanager
def _quietly(name: str) -> Iterator[_Sink]:
    # Anything on stderr, even a warning from right code, makes nbgrader give the cell 0.
    sink = _Sink()
    with (
        contextlib.redirect_stdout(sink),
        contextlib.redirect_stderr(sink),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.simplefilter("ignore")
        token = answering.set(name)
        try:
            yield sink
        finally:
            answering.reset(token)


def _call(answer: Callable[..., Any], arguments: Arguments, task: Task, output: _Sink) -> Outcome:
    given = {name: copied(value) for name, value in arguments.items()}
    try:
        result = answer(*given.values())
        if result is None:
            return Outcome(instead="None", printed=output.used)
        pieces, matrices = as_pieces(result, task.lists)
        changed = tuple(name for name in given if not unchanged(arguments[name], given[name]))
    except NotNumbers as kind:
        return Outcome(instead=str(kind))
    except (Exception, SystemExit) as error:
        return _failure(error, answer)
    return Outcome(pieces, tuple(matrices), changed)


def _failure(error: BaseException, answer: object) -> Outcome:
    namespace, line = reading.namespace_of(answer), ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
    detail = traceback.format_exception_only(error)[0].partition(": ")[2].strip()
    return Outcome(error=type(error).__name__, detail=detail[:MAX_TEXT], line=line[:MAX_TEXT])
