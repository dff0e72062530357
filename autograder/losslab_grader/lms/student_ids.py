"""Choosing the folder under submitted/ for each student of a download."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from losslab_grader.lms.names import safe_name, words
from losslab_grader.lms.receipts import BLACKBOARD, MOODLE, PLAIN, Receipt, receipts_by_folder


def identity(receipt: Receipt) -> str:
    """What tells one student from another within a system."""
    return receipt.lms_id or receipt.name


def choose_student_ids(
    course: Path, people: Mapping[str, Receipt], assignment: str
) -> dict[str, str]:
    """A folder name for each identity in `people`, who all come from one system."""
    system = next(iter(people.values())).system
    known = {
        folder: receipt
        for folder, receipt in receipts_by_folder(course).items()
        if receipt.system == system
    }
    # Moodle's participant ids hold for one assignment; from week to week only the name does.
    owners = {
        identity(receipt): folder.parent.name
        for folder, receipt in known.items()
        if system != MOODLE or folder.name == assignment
    }
    chosen = {who: owners[who] for who in people if who in owners}
    shared_names = _shared_moodle_names(people, known, assignment) if system == MOODLE else set()
    taken = {student.casefold() for student in owners.values()}
    existing = {path.name.casefold(): path.name for path in course.glob("submitted/*")}
    # Whoever's name is safe as it stands gets first claim on it.
    for who in sorted(people.keys() - chosen.keys(), key=lambda who: (safe_name(who) != who, who)):
        student = _readable_id(people[who], shared_names)
        folded = student.casefold()
        if folded in taken or existing.get(folded, student) != student:
            student += "-" + hashlib.sha256(who.encode(errors="backslashreplace")).hexdigest()[:8]
        taken.add(student.casefold())
        chosen[who] = student
    return chosen


def _readable_id(receipt: Receipt, shared_names: set[str]) -> str:
    if receipt.system in (PLAIN, BLACKBOARD):
        return safe_name(identity(receipt))
    name = _slug(receipt)
    if receipt.system == MOODLE and name and name not in shared_names:
        return safe_name(name)
    return safe_name(f"{name}-{receipt.lms_id}")


def _shared_moodle_names(
    people: Mapping[str, Receipt], known: Mapping[Path, Receipt], assignment: str
) -> set[str]:
    """Names that two participants of any one assignment have had."""
    seen = {(folder.name, _slug(receipt), receipt.lms_id) for folder, receipt in known.items()}
    seen |= {(assignment, _slug(receipt), receipt.lms_id) for receipt in people.values()}
    counts = Counter((week, name) for week, name, _ in seen)
    return {name for (_, name), count in counts.items() if count > 1}


def _slug(receipt: Receipt) -> str:
    return "-".join(words(receipt.name)).encode()[:70].decode(errors="ignore")
