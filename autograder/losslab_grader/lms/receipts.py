"""What the LMS said about a submission.

Receipts live in COURSE/receipts/, not in the submission's folder: nbgrader's collect copies
whatever a student hands in, so nothing under submitted/ can vouch for an LMS id.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from losslab_grader.files import write_whole

FORMAT = 1

CANVAS = "Canvas"
MOODLE = "Moodle"
BLACKBOARD = "Blackboard"
BRIGHTSPACE = "Brightspace"
PLAIN = "plain"


@dataclass(frozen=True)
class Receipt:
    system: str  # one of the five names above
    lms_id: str  # empty if the download has none
    name: str
    late: bool = False  # only Canvas says so in its download
    problem: str = ""  # why there may be nothing to grade
    submitted: str = ""  # ISO date and time by the LMS's clock, whose zone is not stated
    order: int = 0  # larger for a later attempt; 0 if unknown
    attempt: str = ""  # the folder under attempts/STUDENT/ASSIGNMENT/ that is being graded
    earlier: tuple[str, ...] = ()  # the attempts that it replaced
    feedback_prefix: str = ""  # how the LMS wants a returned file's path to begin


def read_receipt(submission_folder: Path) -> Receipt | None:
    """The receipt for COURSE/submitted/STUDENT/ASSIGNMENT; None if absent or malformed."""
    try:
        fields = json.loads(_receipt_path(submission_folder).read_bytes())
        if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
            return None
        earlier = tuple(str(attempt) for attempt in fields.pop("earlier", ()))
        receipt = Receipt(**fields, earlier=earlier)
    except (OSError, ValueError, TypeError, RecursionError):
        return None
    kinds = Receipt.__annotations__
    return receipt if all(type(fields[key]) is kinds[key] for key in fields) else None


def receipts_by_folder(course: Path) -> dict[Path, Receipt]:
    """Every readable receipt, by the submission folder that it belongs to."""
    paths = sorted(course.glob("receipts/*/*.json"))
    folders = (course / "submitted" / path.parent.name / path.stem for path in paths)
    return {folder: receipt for folder in folders if (receipt := read_receipt(folder))}


def write_receipt(submission_folder: Path, receipt: Receipt) -> None:
    text = json.dumps({"format": FORMAT, **asdict(receipt)}, indent=1)
    write_whole(_receipt_path(submission_folder), f"{text}\n".encode())


def _receipt_path(submission_folder: Path) -> Path:
    student = submission_folder.absolute().parent
    return student.parent.parent / "receipts" / student.name / f"{submission_folder.name}.json"
