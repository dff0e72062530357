"""What the gradebook says of one submission, as every report and export reads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from losslab_grader.marking.record import Record


@dataclass(frozen=True)
class Result:
    student: str  # the folder name under submitted/
    assignment: str
    score: float | None  # after manual grades and late penalties; None unless graded
    max_score: float
    status: Literal["graded", "needs_attention"]
    note: str
    feedback: Path  # the student's HTML page
    doubt: str = ""  # why a graded submission is worth a look; also in the note


@dataclass(frozen=True)
class Standing:
    """A submission's rows in the gradebook, by cell id, with manual entries taken into account."""

    scores: dict[str, float | None]
    comments: dict[str, str]
    late_penalty: float
    to_review: list[str]  # manual scores that Formgrader flags, as after a resubmission

    @property
    def total(self) -> float | None:
        """None while any cell has neither an automatic nor a manual score."""
        known = [score for score in self.scores.values() if score is not None]
        if len(known) < len(self.scores):
            return None
        return round(max(0.0, sum(known) - self.late_penalty), 6)


@dataclass(frozen=True)
class Graded:
    """Everything that the pages say about one submission."""

    result: Result
    record: Record
    standing: Standing
    name: str
