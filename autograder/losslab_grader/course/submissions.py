"""Recording one graded submission: its gradebook rows, its files and its line in the results."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from losslab_grader.course.folders import Course
from losslab_grader.course.ledger import Ledger
from losslab_grader.files import write_whole
from losslab_grader.lms.receipts import Receipt, read_receipt
from losslab_grader.marking.assignment import NBGRADER_FILES, Assignment
from losslab_grader.marking.autograded import read_record
from losslab_grader.marking.choosing import NO_FILE
from losslab_grader.marking.record import Record
from losslab_grader.pages.feedback import feedback_page
from losslab_grader.results import Graded, Result


@dataclass(frozen=True)
class Submission:
    course: Course
    assignment: Assignment
    student: str

    def folder(self, step: str) -> Path:
        return self.course.folder(step, self.student, self.assignment.name)

    @property
    def autograded(self) -> Path:
        return self.folder("autograded") / f"{self.assignment.notebook}.ipynb"

    def enter(self, ledger: Ledger, record: Record) -> Graded:
        receipt = read_receipt(self.folder("submitted")) or Receipt("", "", "")
        # A file that the intake refused never reached the grader, which cannot say why.
        if (
            record.problem
            and receipt.problem
            and (record.problem == NO_FILE or "refused" in receipt.problem)
        ):
            record = replace(record, problem=receipt.problem.rstrip("."))
        try:
            timestamp = self._timestamp()
        except (ValueError, OverflowError):
            timestamp = None
            record = replace(
                record, notes=[*record.notes, "timestamp.txt is not a date, so lateness is unknown"]
            )
        before = read_record(self.autograded) or record
        earlier_work = {item.id: item.work for item in before.items}
        revised = [i.id for i in record.items if earlier_work.get(i.id, i.work) != i.work]
        standing = ledger.enter(self.student, record, timestamp, receipt.name, revised)

        doubts = []
        if standing.to_review:
            doubts.append(f"manual score to review in Formgrader: {', '.join(standing.to_review)}")
        verdicts = [item.verdict for item in record.items if item.verdict]
        if receipt.earlier and verdicts and all(v.status == "not attempted" for v in verdicts):
            doubts.append("it is blank, and replaced an earlier attempt that is kept in attempts/")

        awaited = [name for name, score in standing.scores.items() if score is None]
        reason = record.problem or (
            f"awaits a manual grade: {', '.join(awaited)}" if awaited else ""
        )
        lateness = ["late, by the LMS"] * receipt.late
        lateness += [f"late penalty {standing.late_penalty:g}"] * bool(standing.late_penalty)
        result = Result(
            self.student,
            self.assignment.name,
            standing.total,
            self.assignment.points,
            "needs_attention" if standing.total is None else "graded",
            "; ".join(filter(None, [reason, *doubts, *lateness, *record.notes])),
            self.folder("feedback") / f"{self.assignment.notebook}.html",
            "; ".join(doubts),
        )
        return Graded(result, record, standing, receipt.name or self.student)

    def write_files(self, graded: Graded, notebook: bytes | None) -> None:
        """The notebook goes last: it holds the fingerprint that says this submission is done."""
        write_whole(graded.result.feedback, feedback_page(graded).encode())
        self.write_exchange_files()
        if notebook is not None:
            write_whole(self.autograded, notebook)

    def write_exchange_files(self) -> None:
        """release_feedback stops the whole class at a feedback folder that lacks either."""
        unguessable = hashlib.sha256(
            ascii((self.course.seed, self.student, self.assignment.name)).encode()
        )
        for name, otherwise in zip(NBGRADER_FILES, ("", unguessable.hexdigest()), strict=True):
            content = self._nbgrader_file(name)
            write_whole(self.folder("feedback") / name, content or otherwise.encode())
            if content:
                write_whole(self.folder("autograded") / name, content)

    def _nbgrader_file(self, name: str) -> bytes:
        path = self.folder("submitted") / name
        if path.is_symlink() or not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(1024)

    def _timestamp(self) -> datetime | None:
        text = self._nbgrader_file("timestamp.txt").decode("utf-8-sig").strip()
        return parse_utc(text) if text else None
