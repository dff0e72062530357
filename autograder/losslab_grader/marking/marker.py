"""Running a rebuilt notebook in the sandbox, and judging it from outside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from losslab.checking.marking import mark
from losslab.checking.suite import visible_suite
from losslab.checking.verdict import Verdict
from losslab_grader.marking.assignment import (
    Assignment,
    SourceCell,
    files_beside,
)
from losslab_grader.marking.choosing import NothingToGrade, choose_notebook
from losslab_grader.marking.dependencies import slots_to_run
from losslab_grader.marking.items import exercise_item, manual_item, own_test_item, redefinitions
from losslab_grader.marking.rebuilding import Rebuilt, Slot
from losslab_grader.marking.record import Item, Record, ungraded
from losslab_grader.sandbox.launchers import Launcher
from losslab_grader.sandbox.session import Cell, ConfinedAnswers, GaveUp, Session
from losslab_solutions.hidden import reference_oracle, settle

END = ""  # the snapshot after the last cell; no test has an empty id
MOST_NOTES = 8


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
    setup = [index for index in ran if slots[index].origin is assignment.setup is not None]
    steps: list[Cell | str] = [ran[index] for index in setup]  # the imports come first
    for index, slot in enumerate(slots):
        if slot.origin and slot.origin.is_test:
            steps.append(slot.origin.grade_id)
        elif index in ran and index not in setup:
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
            own = {t.grade_id: _own_test(t, session, assignment) for t in tests if t.own_test}
    except GaveUp as cause:
        return Marked(
            replace(ungraded(assignment, str(cause)), timeout=session.limit_reached), slots
        )

    def item(cell: SourceCell) -> Item:
        key = cell.grade_id
        if cell.exercise:
            return exercise_item(cell, slots, ran, verdicts[key], own.get(key, True))
        return (
            own_test_item(cell, slots, own.get(key, True))
            if cell.is_test
            else manual_item(cell, slots)
        )

    items = [item(cell) for cell in assignment.cells if cell.has_points]
    replaced = redefinitions(slots, items)
    if replaced and all(each.verdict.status == "not attempted" for each in items if each.verdict):
        return Marked(
            ungraded(assignment, "its answers are all replaced by untouched stubs below them"),
            slots,
        )
    notes += replaced
    awaiting = {each.id for each in items if each.score is None}
    blank = {s.origin.grade_id for s in slots if s.origin and s.origin.is_answer and not s.is_work}
    unanswered = sorted(blank - awaiting)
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


def _own_test(test: SourceCell, session: Session, assignment: Assignment) -> float | bool:
    setup = assignment.setup.source if assignment.setup else ""
    result = session.test(test.grade_id, setup, test.own_test)
    if result is None:  # the answer was not there yet
        result = session.test(END, setup, test.own_test)
    return result or False


def _cell_notes(slots: Sequence[Slot], ran: Mapping[int, Cell]) -> list[str]:
    notes = [
        f"cell {slots[index].number}: {cell.error.strip().splitlines()[0]}"
        for index, cell in sorted(ran.items())
        if cell.error.strip() not in ("", "NotImplementedError") and slots[index].own
    ]
    return notes[:MOST_NOTES]
