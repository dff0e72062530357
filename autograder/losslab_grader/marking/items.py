"""Turning verdicts and test results into scored items, each beside the student's work."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from losslab.checking.verdict import Verdict
from losslab_grader.marking.assignment import SourceCell, defined_functions
from losslab_grader.marking.rebuilding import Slot
from losslab_grader.marking.record import Item
from losslab_grader.sandbox.session import Cell
from losslab_solutions.syllabus import EXERCISES

LONGEST_WORK = 20_000
OVERWRITTEN = "An untouched copy of the stub comes after your answer, and replaces it."


def manual_item(cell: SourceCell, slots: Sequence[Slot]) -> Item:
    """Only an answer with nothing written anywhere near it is given 0 unread."""
    here = _place(cell, slots)
    graded = [
        i for i, s in enumerate(slots) if s.origin and (s.origin.has_points or s.origin.is_answer)
    ]
    start = max((i + 1 for i in graded if i < here), default=0)
    end = min((i for i in graded if i > here), default=len(slots))
    written = [slot for slot in slots[start:end] if slot.is_work]
    score = 0.0 if cell.is_answer and not written else None
    return Item(cell.grade_id, cell.points, score, _text(written), answer_id=cell.grade_id)


def own_test_item(cell: SourceCell, slots: Sequence[Slot], result: float | bool) -> Item:
    above = [s for s in slots[: _place(cell, slots)] if s.origin and s.origin.is_answer][-1:]
    theirs = [s for s in above if s.origin and not s.origin.defines & EXERCISES.keys()]
    work = _text([slot for slot in theirs if slot.is_work])
    return Item(cell.grade_id, cell.points, _credit(cell, result), work, None, _answer_id(theirs))


def exercise_item(
    cell: SourceCell,
    slots: Sequence[Slot],
    ran: Mapping[int, Cell],
    verdict: Verdict,
    own_result: float | bool,
) -> Item:
    defining = {
        index: slot
        for index, slot in enumerate(slots)
        if slot.own and slot.kind == "code" and verdict.name in defined_functions(slot.source)
    }
    if verdict.status == "not attempted":
        errors = [ran[index].error for index in defining if index in ran and ran[index].error]
        if errors:
            verdict = replace(
                verdict, status="wrong", findings=(f"Its cell did not run: {errors[-1]}",)
            )
        elif any("NotImplementedError" not in slot.source for slot in defining.values()) and (
            "NotImplementedError" in list(defining.values())[-1].source
        ):
            verdict = replace(verdict, findings=(OVERWRITTEN,))

    score, ceiling = cell.points * verdict.score / verdict.max_score, _credit(cell, own_result)
    if ceiling < score:
        finding = "It does not pass the instructor's own test in this cell."
        verdict = replace(verdict, status="wrong", findings=(*verdict.findings, finding))
    verdict = replace(verdict, score=min(score, ceiling), max_score=cell.points)
    answer = [slot for slot in slots if slot.origin and verdict.name in slot.origin.defines]
    work = _text(list(defining.values()))
    return Item(cell.grade_id, cell.points, verdict.score, work, verdict, _answer_id(answer))


def redefinitions(slots: Sequence[Slot], items: Sequence[Item]) -> list[str]:
    """Notes on answers that lost points while another version of them was in the notebook."""
    notes = []
    for item in items:
        if item.verdict and OVERWRITTEN in item.verdict.findings:
            notes.append(f"{item.title} is replaced by an untouched stub below it")
        elif item.verdict and item.verdict.status == "wrong":
            here = next(i for i, s in enumerate(slots) if s.origin and s.origin.grade_id == item.id)
            defines = [s.is_work and item.title in defined_functions(s.source) for s in slots]
            if any(defines[:here]) and any(defines[here:]):
                notes.append(f"{item.title} is defined both above and below its check")
    return notes


def _credit(cell: SourceCell, result: float | bool) -> float:
    if isinstance(result, bool):
        return cell.points * result
    return min(max(result, 0.0), cell.points) if math.isfinite(result) else 0.0


def _place(cell: SourceCell, slots: Sequence[Slot]) -> int:
    return next(index for index, slot in enumerate(slots) if slot.origin is cell)


def _text(slots: Sequence[Slot]) -> str:
    return "\n\n".join(slot.source for slot in slots)[:LONGEST_WORK]


def _answer_id(slots: Sequence[Slot]) -> str:
    return slots[0].origin.grade_id if slots and slots[0].origin else ""
