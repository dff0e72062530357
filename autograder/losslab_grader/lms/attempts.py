"""Sorting one student's files for one assignment into attempts, and what to grade of each."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from losslab_grader.lms.names import printable, safe_file_name
from losslab_grader.lms.receipts import CANVAS, Receipt
from losslab_grader.lms.unpacking import StudentFile

_RESERVED_NAMES = ("timestamp.txt", "receipt.json")  # nbgrader would believe a student's timestamp


@dataclass(frozen=True)
class Attempt:
    receipt: Receipt
    reasons: dict[StudentFile, str]  # why each file is not graded; empty if it is
    kept: dict[str, Path]  # safe file name -> content, for attempts/
    for_grader: dict[str, Path]  # those of them that go under submitted/


def split_attempts(files: Sequence[StudentFile], assignment: str) -> list[Attempt]:
    """The attempts, oldest first."""
    orders = sorted({file.receipt.order for file in files})
    if files[0].receipt.system == CANVAS:
        groups = _canvas_groups(files)
    elif 0 in orders:
        groups = [list(files)]  # with no order to go by, the grader flags work that differs
    else:
        groups = [[file for file in files if file.receipt.order == order] for order in orders]
    return [_attempt(group, assignment) for group in groups]


def _canvas_groups(files: Sequence[StudentFile]) -> list[list[StudentFile]]:
    """Canvas numbers files, not attempts: a file is replaced by a later one of the same name."""
    uploads = {file.receipt.order: _without_copy_number(file.own_path[0]) for file in files}
    lectures = {file.receipt.order: file.lecture for file in files if file.lecture}

    def is_replaced(order: int) -> bool:
        return any(
            later > order
            and name == uploads[order]
            # lecture-2.ipynb is no new copy of lecture-1.ipynb.
            and len({lectures.get(order), lectures.get(later)} - {None}) < 2
            for later, name in uploads.items()
        )

    replaced = sorted(filter(is_replaced, uploads))
    earlier = [[file for file in files if file.receipt.order == order] for order in replaced]
    return [*earlier, [file for file in files if file.receipt.order not in replaced]]


def _without_copy_number(name: str) -> str:
    return re.sub(r"(-\d+| ?\(\d+\))+(?=\.\w+$)", "", name).casefold()


def _attempt(files: Sequence[StudentFile], assignment: str) -> Attempt:
    notebooks = [file for file in files if file.lecture == assignment]
    reasons = {file: _why_not_graded(file, notebooks, assignment) for file in files}
    taken = set(_RESERVED_NAMES)
    kept, for_grader = {}, {}
    # Graded files are named first, so that a helper keeps the name it is imported by.
    for file in sorted(files, key=lambda file: bool(reasons[file])):
        if file.copy:
            name = safe_file_name(file.name, taken)
            kept[name] = file.copy
            # With no notebook, the grader and the instructor see whatever came instead.
            if not reasons[file] or not notebooks:
                for_grader[name] = file.copy
    latest = max(files, key=lambda file: file.receipt.order).receipt
    problem = "" if notebooks else _problem(reasons)
    receipt = replace(latest, problem=problem, attempt=_label(latest, kept, problem))
    return Attempt(receipt, reasons, kept, for_grader)


def _why_not_graded(file: StudentFile, notebooks: Sequence[StudentFile], assignment: str) -> str:
    if file.ignored or file.refusal:
        return file.ignored or f"refused, because {file.refusal}"
    if file.lecture:
        return "" if file.lecture == assignment else f"a notebook of {file.lecture}"
    if file.is_notebook:
        return "not a readable notebook of this course"
    if not file.name.endswith(".py") or not notebooks:
        return "not a notebook"
    beside = {(), *(notebook.own_path[:-1] for notebook in notebooks)}
    return "" if file.own_path[:-1] in beside else "not in the notebook's folder"


def _problem(reasons: dict[StudentFile, str]) -> str:
    files = sorted(
        (file for file in reasons if not file.ignored),
        key=lambda file: not (file.refusal or file.is_notebook),
    )
    causes = [f"{printable(file.name)} is {reasons[file]}" for file in files[:3]]
    return ("; ".join(causes) or "The submission holds no files") + "."


def _label(receipt: Receipt, kept: dict[str, Path], problem: str) -> str:
    """A folder name that is the same whenever the same attempt is taken in."""
    contents = repr((sorted((name, copy.name) for name, copy in kept.items()), problem))
    digest = hashlib.sha256(contents.encode()).hexdigest()[:12]
    return f"{receipt.submitted.replace(':', '-')}_{digest}".lstrip("_")
