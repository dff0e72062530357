"""Run, then judge, so that one slip is charged once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from losslab.checking.judge import judge
from losslab.checking.outcome import Run
from losslab.checking.suite import Suite, Task, visible_suite
from losslab.checking.verdict import Verdict


class Answers(Protocol):
    """A student's functions, in this process or in a confined one."""

    def upstream_of(self, task: Task) -> list[str]:
        """The lecture's earlier functions that this task's answer calls."""

    def run(self, task: Task, mended: Sequence[str] = ()) -> Run:
        """Run the answer, with right stand-ins for the functions named in `mended`."""


def faulty_upstream(suite: Suite, answers: Answers) -> list[str]:
    earlier = map(visible_suite, answers.upstream_of(suite.task))
    return [each.name for each in earlier if not judge(each, answers.run(each.task)).passed]


def mark(suite: Suite, answers: Answers) -> Verdict:
    verdict = judge(suite, answers.run(suite.task))
    faulty = [] if verdict.passed else faulty_upstream(suite, answers)
    if not faulty:
        return verdict

    names = " and ".join(f"`{name}`" for name in faulty)
    pointer = f"It calls your {names}, which {'does' if len(faulty) == 1 else 'do'} not pass yet."
    rerun = answers.run(suite.task, mended=faulty)
    mended = judge(suite, rerun)
    if mended.passed:
        finding = f"{pointer} Given a right {names} it is right, so it keeps its points."
        return replace(mended, status="upstream", findings=(finding,))
    scored = (
        outcome
        for case, outcome in zip(suite.cases, rerun.outcomes, strict=False)
        if not case.remark
    )
    if any(outcome.error == "Unanswered" for outcome in scored):
        finding = f"{pointer} Fix that first: grading charges a slip only where it was made."
        return Verdict(suite.name, "wrong", verdict.score, suite.points, verdict.parts, (finding,))
    if mended.score < verdict.score:
        return replace(verdict, findings=(pointer, *verdict.findings))
    # The example would not reproduce in the notebook, where the wrong function is still called.
    findings = (f"{pointer} It also has a fault of its own.", *mended.findings)
    return replace(mended, findings=findings, example=None)
