"""The judge: a pure function from an answer's results to a verdict."""

import hashlib
from dataclasses import replace

import numpy as np

from losslab.checking import exceptions, inference, recognition
from losslab.checking.comparing import Trial, parts_earned, trials_of
from losslab.checking.diagnosis import Diagnosis
from losslab.checking.fingerprints import fingerprint
from losslab.checking.outcome import Run
from losslab.checking.suite import Suite
from losslab.checking.values import as_code, as_text, element_count
from losslab.checking.verdict import Example, Verdict


def judge(suite: Suite, run: Run) -> Verdict:
    nothing = Verdict(suite.name, "wrong", 0.0, suite.points, dict.fromkeys(suite.parts, False))
    if not run.outcomes:
        status = nothing.status if run.crashed else "not attempted"
        return replace(nothing, status=status, findings=(run.problem,))
    if all(outcome.error == "NotImplementedError" for outcome in run.outcomes):
        finding = "Replace the `raise NotImplementedError()` line, run that cell, then this one."
        return replace(nothing, status="not attempted", findings=(finding,))

    trials = trials_of(suite, run)
    parts = parts_earned(suite, trials)
    score = float(sum(points for part, points in suite.parts.items() if parts[part]))
    if all(parts.values()):
        return Verdict(suite.name, "passed", score, suite.points, parts, _remarks(trials))

    trials = [trial for trial in trials if not trial.case.remark]
    with np.errstate(all="ignore"):
        diagnosis = _diagnose(suite, run, trials)
    return replace(
        nothing,
        score=score,
        parts=parts,
        findings=diagnosis.findings,
        readings=diagnosis.readings,
        section=diagnosis.section or suite.section,
        example=_smallest_failure(suite, trials, diagnosis),
        behaviour=_behaviour(trials),
    )


def _diagnose(suite: Suite, run: Run, trials: list[Trial]) -> Diagnosis:
    changed = exceptions.changed_argument(trials)
    if all(trial.values_right for trial in trials):
        return changed
    return (
        exceptions.notebook_global(run, trials)
        or recognition.known_mistake(suite, trials)
        or exceptions.no_result(suite, trials)
        or inference.from_results(suite, run, trials)
    ) + changed


def _remarks(trials: list[Trial]) -> tuple[str, ...]:
    return tuple(
        trial.case.remark
        for trial in trials
        if trial.case.remark and not (trial.shaped and np.isfinite(trial.pair[0]).all())
    )


def _smallest_failure(suite: Suite, trials: list[Trial], diagnosis: Diagnosis) -> Example | None:
    failures = [trial for trial in trials if not trial.values_right]
    if not failures:
        return None
    if not diagnosis.section:  # no catalogued mistake, so an exception is what the card is about
        failures = [trial for trial in failures if trial.yours is None] or failures
    trial = min(failures, key=lambda trial: element_count(list(trial.case.arguments.values())))
    listed = ", ".join(f"{name}={as_code(value)}" for name, value in trial.case.arguments.items())
    yours = trial.outcome.error or trial.outcome.instead or as_text(trial.yours or {})
    return Example(f"{suite.name}({listed})", yours[:1500], as_text(trial.case.expected))


def _behaviour(trials: list[Trial]) -> str:
    results = [
        trial.outcome.error or trial.outcome.instead or f"{fingerprint(trial.yours)[0]:.4f}"
        for trial in trials
    ]
    return hashlib.sha256(repr(results).encode()).hexdigest()[:12]
