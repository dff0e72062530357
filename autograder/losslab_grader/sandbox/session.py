"""The judge's side of the sandbox: one submission's process, restarted whenever it crashes."""

import contextlib
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from losslab.checking.outcome import Run
from losslab.checking.suite import Task
from losslab.checking.upstream import Oracle, Unanswered
from losslab.checking.values import from_json, to_json
from losslab_grader.errors import UserError
from losslab_grader.sandbox import wire
from losslab_grader.sandbox.channel import Broken, Channel
from losslab_grader.sandbox.launchers import Launcher
from losslab_grader.sandbox.limits import MEGABYTE

POLL_SECONDS = 0.05
STARTUP_SECONDS = 120
ENDED = "ended its process or ran out of memory"
_MALFORMED = (
    KeyError,
    IndexError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    RecursionError,
)
Parsed = TypeVar("Parsed")


class GaveUp(Exception):
    """The submission as a whole cannot be run. The message says why."""


class _Crash(Exception):
    """The message completes "It ..."."""


@dataclass
class Cell:
    source: str
    output: str = ""
    error: str = ""
    skip: list[int] = field(default_factory=list)  # statements that crashed; -1 is the parsing


class Session:
    """`steps` are cells to run and, between them, names under which to remember the variables."""

    def __init__(
        self, launcher: Launcher, steps: Sequence[Cell | str], files: Mapping[str, bytes]
    ) -> None:
        self._launcher, self._limits = launcher, launcher.limits
        self._steps, self._files = steps, files
        self._channel: Channel | None = None
        self._end = time.monotonic() + self._limits.seconds_in_all
        self._deadline = self._next_look = 0.0
        self._at: tuple[int, int] | None = None
        self._crashes, self._reported = 0, False
        self.limit_reached = 0.0  # the time limit, once something has run into it
        self._runs: dict[Any, Run] = {}

    def __enter__(self) -> "Session":
        try:
            self._ready()
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def uses(self, snapshot: str, task: Task) -> list[str]:
        def parse(names: Any) -> list[str]:
            return [name for name in task.upstream if name in names]

        try:
            return self._command("uses", [snapshot, task.name, task.upstream], parse)
        except _Crash:
            return []

    def run(self, snapshot: str, task: Task, mended: Sequence[str], oracle: Oracle) -> Run:
        key = (snapshot, id(task), tuple(mended))  # so that nothing runs, or hangs, twice
        if key in self._runs:
            return self._runs[key]

        def restricted(name: str, arguments: list[Any]) -> Any:
            if name not in mended:
                raise Unanswered(name)
            return oracle(name, arguments)

        try:
            arguments = [snapshot, wire.task_to_json(task), list(mended)]
            run = self._command("run", arguments, lambda r: wire.run_from_json(r, task), restricted)
        except _Crash as crash:
            self._runs[key] = Run(problem=f"Your function {crash}.", crashed=True)
            return self._runs[key]
        if any("MemoryError" in outcome.error for outcome in run.outcomes):
            self._stop()
        self._runs[key] = run
        return run

    def test(self, snapshot: str, setup: str, source: str) -> float | bool | None:
        try:
            return self._command(
                "test",
                [snapshot, setup, source],
                lambda r: r if r is None or type(r) is bool else float(r),
            )
        except _Crash:
            return False

    def _command(
        self,
        name: str,
        arguments: list[Any],
        parse: Callable[[Any], Parsed],
        oracle: Oracle | None = None,
    ) -> Parsed:
        self._ready()
        return self._exchange(name, arguments, parse, oracle)

    def _ready(self) -> None:
        """Have a process in which the cells have run, leaving out each statement that crashes."""
        while self._channel is None:
            self._start()
            steps = [
                {"snapshot": step}
                if isinstance(step, str)
                else {"source": step.source, "skip": step.skip}
                for step in self._steps
            ]
            try:
                self._exchange("cells", [steps], self._keep_reports)
            except _Crash as crash:
                cell = self._steps[self._at[0]] if self._at else None
                if not (self._at and isinstance(cell, Cell)):
                    raise GaveUp(f"its code {crash} before any cell had run") from None
                cell.skip.append(self._at[1])
                cell.error = cell.error or f"a statement {crash}, and was left out"

    def _keep_reports(self, reports: Any) -> None:
        # Only the first run's text is kept: a later one may follow a sight of hidden inputs.
        for step, report in zip(self._steps, reports, strict=True):
            if isinstance(step, Cell) and not self._reported:
                step.output = wire.text(report["output"], self._limits.output)
                step.error = step.error or wire.text(report["error"])
        self._reported = True

    def _start(self) -> None:
        self._clear_scratch()
        for name, content in self._files.items():
            (self._launcher.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self._launcher.scratch / name).write_bytes(content)
        code = "".join(f"\n{step.source}" for step in self._steps if isinstance(step, Cell))
        connection = self._launcher.start(code)
        connection.settimeout(POLL_SECONDS)
        self._channel, self._at = Channel(connection, 8 * MEGABYTE), None
        self._channel.while_waiting = self._enforce_limits
        started = time.monotonic()
        self._deadline, self._end = started + STARTUP_SECONDS, self._end + STARTUP_SECONDS
        try:
            self._channel.receive()
        except (Broken, _Crash):
            raise UserError("The process for students' code did not start. Run again.") from None
        self._end += time.monotonic() - started - STARTUP_SECONDS  # not the student's time

    def _exchange(
        self,
        name: str,
        arguments: list[Any],
        parse: Callable[[Any], Parsed],
        oracle: Oracle | None = None,
    ) -> Parsed:
        assert self._channel
        self._deadline = time.monotonic() + self._limits.seconds
        try:
            self._channel.send([name, arguments])
            while "result" not in (message := self._channel.receive()):
                if oracle:
                    self._channel.send(_answer(oracle, *message["ask"]))
                else:
                    self._enforce_disk()
                    self._at = range(len(self._steps))[message["at"][0]], int(message["at"][1])
                    self._deadline = time.monotonic() + self._limits.seconds
            self._enforce_disk()
            return parse(message["result"])
        except (Broken, _Crash, *_MALFORMED) as error:
            self._stop()
            self._crashes += 1
            if self._crashes > self._limits.crashes:
                raise GaveUp(f"its code crashed more than {self._limits.crashes} times") from None
            raise (error if isinstance(error, _Crash) else _Crash(ENDED)) from None

    def _enforce_limits(self) -> None:
        now = time.monotonic()
        if now > min(self._end, self._deadline):
            self.limit_reached = self._limits.seconds
        if now > self._end:
            raise GaveUp(
                f"its code ran for more than {self._limits.seconds_in_all:g} s in all; "
                "--timeout gives it longer"
            )
        if now > self._deadline:
            raise _Crash(f"did not finish in {self._limits.seconds:g} s")
        if now > self._next_look:
            self._next_look = now + POLL_SECONDS
            self._enforce_disk()

    def _enforce_disk(self) -> None:
        used = 0
        for count, path in enumerate(self._launcher.scratch.rglob("*")):
            with contextlib.suppress(FileNotFoundError):
                used += path.lstat().st_size
            if count >= self._limits.files or used > self._limits.disk:
                raise _Crash("wrote too much to disk")

    def _stop(self) -> None:
        if self._channel:
            self._channel.connection.close()
            self._channel = None
            self._launcher.stop()
            self._clear_scratch()

    def _clear_scratch(self) -> None:
        for path in self._launcher.scratch.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def _answer(oracle: Oracle, name: str, arguments: Any) -> Any:
    try:
        return {"value": to_json(oracle(name, from_json(arguments)))}
    except Unanswered:
        return None
    except ValueError as error:
        return {"raises": str(error)}


@dataclass(frozen=True)
class ConfinedAnswers:
    """The student's functions as they stood at one snapshot."""

    session: Session
    snapshot: str
    oracle: Oracle

    def upstream_of(self, task: Task) -> list[str]:
        return self.session.uses(self.snapshot, task) if task.upstream else []

    def run(self, task: Task, mended: Sequence[str] = ()) -> Run:
        return self.session.run(self.snapshot, task, mended, self.oracle)
