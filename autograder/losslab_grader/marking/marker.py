"""Running a rebuilt notebook in the sandbox, and judging it from outside."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from losslab.checking.marking import mark
from losslab.checking.suite import visible_suite
from losslab.checking.verdict import Verdict
from losslab_grader.marking.assignment import (
    Assignment,
    SourceCell,
    defined_functions,
    files_beside,
)
from losslab_grader.marking.choosing import NothingToGrade, choose_notebook
from losslab_grader.marking.dependencies import slots_to_run
from losslab_grader.marking.rebuilding import Rebuilt, Slot
from losslab_grader.marking.record import Item, Record, ungraded
from losslab_grader.sandbox.launchers import Launcher
from losslab_grader.sandbox.session import Cell, ConfinedAnswers, GaveUp, Session
from losslab_solutions.hidden import reference_oracle, settle

END = ""  # the snapshot after the last cell; no test has an empty id
MOST_NOTES = 8
LONGEST_WORK = 20_000


@dataclass(frozen=True)
class Marked:
    record: Record
    slots: Sequence[Slot] = ()
    ran: Mapping[int, Cell] | None = None  # by slot
    worth_retrying: bool = False


def mark_folder(
    folder: Path,
    assignment: Assignment,
    others: Sequence[Assignment],
    launcher: Launcher,
    seed: int,
) -> Marked:
    try:
        path, rebuilt = choose_notebook(folder, assignment, others)
        files = files_beside(path.parent)
    except NothingToGrade as cause:
        return Marked(ungraded(assignment, str(cause)))
    except OSError as error:
        problem = f"its files cannot be read ({error.strerror})"
        return Marked(ungraded(assignment, problem), worth_retrying=True)
    return mark_notebook(rebuilt, files, assignment, launcher, seed)


def mark_notebook(
    rebuilt: Rebuilt,
    files: Mapping[str, bytes],
    assignment: Assignment,
    launcher: Launcher,
    seed: int | None,
) -> Marked:
    """With no seed, only the visible cases are used."""
    slots = rebuilt.slots
    ran = {index: Cell(slots[index].source) for index in slots_to_run(slots, assignment)}
    tests = [cell for cell in assignment.cells if cell.is_test]
    steps: list[Cell | str] = [
        ran[i] for i in ran if slots[i].origin is assignment.setup is not None
    ]
    for index, slot in enumerate(slots):
        if slot.origin and slot.origin.is_test:
            steps.append(slot.origin.grade_id)
        elif index in ran and (assignment.setup is None or slot.origin is not assignment.setup):
            steps.append(ran[index])

    session = Session(launcher, [*steps, END], {**files, **assignment.files})
    try:
        with session:
            visible = {test.grade_id: _visible(test, session) for test in tests if test.exercise}
            notes = rebuilt.repairs + _cell_notes(slots, ran)
            # From here on the student's code sees secrets, and none of its text is kept.
            verdicts = {
                key: verdict if seed is None else settle(verdict, answers, seed)
                for key, (verdict, answers) in visible.items()
            }
            setup = assignment.setup.source if assignment.setup else ""
            own = {
                t.grade_id: session.test(t.grade_id, setup, t.own_test) for t in tests if t.own_test
            }
    except GaveUp as cause:
        return Marked(
            replace(ungraded(assignment, str(cause)), timeout=session.limit_reached), slots
        )

    items = [
        _item(cell, slots, ran, verdicts.get(cell.grade_id), own.get(cell.grade_id, True))
        for cell in assignment.cells
        if cell.has_points
    ]
    notes += _late_definitions(slots, items)
    unanswered = [
        s.origin.grade_id for s in slots if s.origin and s.origin.is_answer and not _written(s)
    ]
    return Marked(Record(items, "", notes, unanswered, timeout=session.limit_reached), slots, ran)


def _visible(test: SourceCell, session: Session) -> tuple[Verdict, ConfinedAnswers]:
    """Judge the answer as it stood at its test or, if it was not all there yet, at the end."""
    suite = visible_suite(test.exercise)
    answers = ConfinedAnswers(session, test.grade_id, reference_oracle)
    verdict = mark(suite, answers)
    if verdict.status == "not attempted" or "undefined-name" in (verdict.mistake or ""):
        at_end = replace(answers, snapshot=END)
        later = mark(suite, at_end)
        if later.score > verdict.score or verdict.status == "not attempted":
            return later, at_end
    return verdict, answers


def _item(
    cell: SourceCell,
    slots: Sequence[Slot],
    ran: Mapping[int, Cell],
    verdict: Verdict | None,
    own_result: float | bool,
) -> Item:
    if not cell.is_test:
        slot = next(slot for slot in slots if slot.origin is cell)
        score = 0.0 if cell.is_answer and not _written(slot) else None
        work = slot.source[:LONGEST_WORK] if slot.own else ""
        return Item(cell.grade_id, cell.points, score, work, answer_id=cell.grade_id)

    if isinstance(own_result, bool):
        ceiling = cell.points * own_result
    else:
        ceiling = min(max(own_result, 0.0), cell.points) if math.isfinite(own_result) else 0.0
    here = next(index for index, slot in enumerate(slots) if slot.origin is cell)
    above = [slot for slot in slots[:here] if slot.origin and slot.origin.is_answer]
    if verdict is None:
        work = above[-1].source[:LONGEST_WORK] if above and above[-1].own else ""
        return Item(cell.grade_id, cell.points, ceiling, work, None, _answer_id(above[-1:]))

    defining = [
        index
        for index, slot in enumerate(slots)
        if slot.own and slot.kind == "code" and verdict.name in defined_functions(slot.source)
    ]
    errors = [ran[index].error for index in defining if index in ran and ran[index].error]
    if verdict.status == "not attempted" and errors:
        verdict = replace(
            verdict, status="wrong", findings=(f"Its cell did not run: {errors[-1]}",)
        )
    score = cell.points * verdict.score / verdict.max_score
    if ceiling < score:
        finding = "It does not pass the instructor's own test in this cell."
        verdict = replace(verdict, status="wrong", findings=(*verdict.findings, finding))
    score = min(score, ceiling)
    work = "\n\n".join(slots[index].source for index in defining)[:LONGEST_WORK]
    answer = [s for s in slots if s.origin and verdict.name in s.origin.defines]
    verdict = replace(verdict, score=score, max_score=cell.points)
    return Item(cell.grade_id, cell.points, score, work, verdict, _answer_id(answer))


def _answer_id(slots: Sequence[Slot]) -> str:
    return slots[0].origin.grade_id if slots and slots[0].origin else ""


def _written(slot: Slot) -> bool:
    return bool(slot.own and slot.origin and slot.own.text not in ("", slot.origin.released_text))


def _cell_notes(slots: Sequence[Slot], ran: Mapping[int, Cell]) -> list[str]:
    notes = [
        f"cell {slots[index].number}: {cell.error.splitlines()[0]}"
        for index, cell in sorted(ran.items())
        if cell.error.strip() and slots[index].own
    ]
    return notes[:MOST_NOTES]


def _late_definitions(slots: Sequence[Slot], items: Sequence[Item]) -> list[str]:
    notes = []
    for item in items:
        if item.verdict and item.verdict.status == "wrong":
            here = next(i for i, s in enumerate(slots) if s.origin and s.origin.grade_id == item.id)
            defines = [s.own and item.title in defined_functions(s.source) for s in slots]
            if any(defines[:here]) and any(defines[here:]):
                notes.append(f"{item.title} is defined both above and below its check")
    return notes
