"""Putting attempts into the course, so that a kill at any point loses nothing.

Every attempt is first kept under attempts/. The latest then replaces the submission's folder,
and the receipt is written last: until it is, running again repeats the step.
"""

import filecmp
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from losslab_grader.lms.attempts import Attempt
from losslab_grader.lms.receipts import PLAIN, Receipt, read_receipt, write_receipt


def file_attempts(
    course: Path, student: str, assignment: str, attempts: Sequence[Attempt], scratch: Path
) -> bool:
    """Keep them all. True if the last is now the one to grade; False if a newer one already is."""
    folder = course / "submitted" / student / assignment
    archive = course / "attempts" / student / assignment
    for attempt in attempts:
        if attempt.kept and not (archive / attempt.receipt.attempt).exists():
            _move(_assemble(attempt.kept, scratch), archive / attempt.receipt.attempt)

    new, old = attempts[-1].receipt, read_receipt(folder)
    if old and folder.is_dir() and not _supersedes(new, old):
        return False
    # The same attempt again leaves the folder alone, with any repair made in it by hand.
    if not (old and old.attempt == new.attempt and folder.is_dir()):
        replacement = _assemble(attempts[-1].for_grader, scratch)
        if folder.exists():
            _retire(folder, archive, scratch)
        _move(replacement, folder)
    write_receipt(folder, _with_history(attempts, old))
    return True


def _supersedes(new: Receipt, old: Receipt) -> bool:
    if new.system == old.system and new.order and old.order and new.order != old.order:
        return new.order > old.order
    return new.attempt not in old.earlier


def _with_history(attempts: Sequence[Attempt], old: Receipt | None) -> Receipt:
    new = attempts[-1].receipt
    seen = {attempt.receipt.attempt for attempt in attempts}
    if old:
        seen |= {old.attempt, *old.earlier}
        if new.system == PLAIN:  # work sent by email keeps the student's place in the LMS
            new = replace(old, attempt=new.attempt, problem=new.problem)
    earlier = tuple(sorted(seen - {new.attempt}))
    hint = " An earlier attempt is kept under attempts/." if new.problem and earlier else ""
    return replace(new, earlier=earlier, problem=new.problem + hint)


def _retire(folder: Path, archive: Path, scratch: Path) -> None:
    """Move a submission away, keeping it if it was collected by nbgrader or changed by hand."""
    if any(_holds_all_of(kept, folder) for kept in archive.glob("*")):
        folder.rename(Path(tempfile.mkdtemp(dir=scratch)) / "retired")
    else:
        places = (archive / f"replaced-{number}" for number in count(1))
        _move(folder, next(place for place in places if not place.exists()))


def _holds_all_of(kept: Path, folder: Path) -> bool:
    names = [path.name for path in folder.iterdir()]
    same, _, _ = filecmp.cmpfiles(folder, kept, names, shallow=False)
    return len(same) == len(names)


def _assemble(files: Mapping[str, Path], scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch)) / "attempt"  # mkdtemp's own mode is private
    folder.mkdir()
    for name, content in files.items():
        shutil.copyfile(content, folder / name)
    return folder


def _move(folder: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(destination)
