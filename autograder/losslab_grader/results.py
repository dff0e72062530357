"""What the gradebook says of one submission, as every report and export reads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Result:
    student: str  # the folder name under submitted/
    assignment: str
    score: float | None  # after manual grades and late penalties; None unless graded
    max_score: float
    status: Literal["graded", "needs_attention"]
    note: str
    feedback: Path  # the student's HTML page
