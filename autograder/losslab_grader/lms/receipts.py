"""What the LMS said about a submission.

Receipts live in COURSE/receipts/, not in the submission's folder: nbgrader's collect copies
whatever a student hands in, so nothing under submitted/ can vouch for an LMS id.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from losslab_grader.files import write_whole

FORMAT = 1


@dataclass(frozen=True)
class Receipt:
    system: str  # "Canvas", "Moodle", "Blackboard", "Brightspace" or "plain"
    lms_id: str  # empty if the download has none
    name: str
    late: bool = False  # only Canvas says so in its download
    problem: str = ""  # why there may be nothing to grade
    submitted: str = ""  # ISO date and time by the LMS's clock, whose zone is not stated
    order: int = 0  # larger for a later attempt; 0 if unknown
    attempt: str = ""  # the folder under attempts/STUDENT/ASSIGNMENT/ that is being graded
    source: str = ""  # the file or folder in the download, which feedback is named after


def read_receipt(submission_folder: Path) -> Receipt | None:
    """The receipt for COURSE/submitted/STUDENT/ASSIGNMENT; None if absent or malformed."""
    try:
        fields = json.loads(_receipt_path(submission_folder).read_bytes())
        if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
            return None
        receipt = Receipt(**fields)
    except (OSError, ValueError, TypeError, RecursionError):
        return None
    kinds = Receipt.__annotations__
    return receipt if all(type(fields[key]) is kinds[key] for key in fields) else None


def write_receipt(submission_folder: Path, receipt: Receipt) -> None:
    text = json.dumps({"format": FORMAT, **asdict(receipt)}, indent=1)
    write_whole(_receipt_path(submission_folder), f"{text}\n".encode())


def _receipt_path(submission_folder: Path) -> Path:
    student = submission_folder.absolute().parent
    return student.parent.parent / "receipts" / student.name / f"{submission_folder.name}.json"
