"""Filling one assignment's grades into the gradebook file that the instructor exported."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from losslab_grader.errors import UserError
from losslab_grader.files import write_whole
from losslab_grader.lms.column_choice import choose_column
from losslab_grader.lms.decimals import is_number, read_number, write_number
from losslab_grader.lms.feedback_bundle import bundle_bytes
from losslab_grader.lms.gradebook_file import GradebookFile, GradeColumn, Person, read_gradebook
from losslab_grader.lms.matching import fitting_rows
from losslab_grader.lms.names import printable
from losslab_grader.lms.receipts import MOODLE, Receipt, read_receipt
from losslab_grader.lms.table import Row
from losslab_grader.results import Result

_EXCUSED = {"ex", "excused", "exempt"}


@dataclass
class Export:
    system: str
    assignment: str
    column: str
    max_score: float
    points_possible: float | None  # None if the file does not say
    output: Path
    bundle: Path | None = None  # None if there is no feedback page to return
    written: dict[str, str] = field(default_factory=dict)  # student -> the grade as written
    # Each of these holds one description for each student or row.
    replaced: list[str] = field(default_factory=list)
    needs_attention: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    not_in_gradebook: list[str] = field(default_factory=list)
    no_submission: list[str] = field(default_factory=list)
    no_feedback: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        count = f"{len(self.written)} grade{'' if len(self.written) == 1 else 's'}"
        lines = [f'Wrote {count} for {self.assignment} in column "{self.column}" of {self.output}.']
        if self.points_possible is None:
            lines.append(
                f"Scores are out of {self.max_score:g}: the file states no points possible."
            )
        elif self.points_possible == self.max_score:
            lines.append(f"Scores are out of {self.max_score:g}, as in the gradebook.")
        else:
            lines.append(f"Scaled from {self.max_score:g} to {self.points_possible:g} points.")
        for heading, entries in (
            ("Replaced a different grade", self.replaced),
            ("No grade written, needs attention", self.needs_attention),
            ("No grade written, excused in the gradebook", self.excused),
            ("No grade written, ambiguous: enter these yourself", self.ambiguous),
            ("Submitted, but not found in the gradebook", self.not_in_gradebook),
            ("In the gradebook, but no submission found", self.no_submission),
            ("Graded, but with no feedback page", self.no_feedback),
        ):
            if entries:
                lines += [f"{heading} ({len(entries)}):", *(f"  {entry}" for entry in entries)]
        if self.bundle:
            lines.append(f"Feedback to return: {self.bundle}")
        return [printable(line) for line in lines]


def export(
    course: Path,
    results: Sequence[Result],
    gradebook: Path,
    output: Path,
    assignment: str | None = None,
    column: str | None = None,
) -> Export:
    """Write `gradebook` to `output` with one column filled in, and the feedback zip beside it."""
    book = read_gradebook(gradebook)
    receipts = {
        result: read_receipt(course / "submitted" / result.student / result.assignment)
        for result in results
    }
    lectures = {result.assignment for result in results} | {p.name for p in course.glob("source/*")}
    candidates = _candidate_assignments(book, receipts, assignment)
    assignment, target = choose_column(book, candidates, lectures, column)
    chosen = sorted((r for r in results if r.assignment == assignment), key=lambda r: r.student)
    receipt_of = {result.student: receipts[result] for result in chosen}

    rows = fitting_rows(book, receipt_of)
    if not any(rows.values()):
        raise UserError(
            f"Nobody who submitted {assignment} is in {gradebook}: export the gradebook of this "
            "class and assignment, with its id and name columns."
        )
    max_score = max(result.max_score for result in chosen)
    points = _points_possible(book, target)
    report = Export(book.system, assignment, target.heading, max_score, points, output)
    grades = _place_grades(report, book, target, chosen, rows)

    graded = [result for result in chosen if result.status == "graded"]
    pages = [result for result in graded if result.feedback.is_file()]
    report.no_feedback = [result.student for result in graded if not result.feedback.is_file()]
    _write(output, book.table.with_column(target.index, grades))
    if pages:
        report.bundle = output.with_name(f"{output.stem}-feedback.zip")
        _write(report.bundle, bundle_bytes(pages, receipt_of))
    return report


def _candidate_assignments(
    book: GradebookFile, receipts: Mapping[Result, Receipt | None], wanted: str | None
) -> list[str]:
    names = sorted({result.assignment for result in receipts})
    if not names:
        raise UserError("Nothing has been graded yet: run losslab grade first.")
    if wanted is not None:
        if wanted not in names:
            raise UserError(
                f"Nothing has been graded for {wanted}: "
                f"choose with --assignment from {', '.join(names)}."
            )
        return [wanted]
    if book.system != MOODLE:
        return names
    # A worksheet is for one assignment, and its participant ids say which.
    participants = {person.lms_id for person in book.people}
    listed = {
        result.assignment
        for result, receipt in receipts.items()
        if receipt and receipt.system == MOODLE and receipt.lms_id in participants
    }
    return sorted(listed) or names


def _points_possible(book: GradebookFile, column: GradeColumn) -> float | None:
    if not column.points:
        return None
    points = read_number(column.points, book.decimal_mark(column))
    if points is None or points <= 0:
        raise UserError(
            printable(
                f'The points possible for "{column.heading}" in {book.path} are "{column.points}": '
                "make them one plain number above 0, such as 10 or 1000."
            )
        )
    return points


def _place_grades(
    report: Export,
    book: GradebookFile,
    column: GradeColumn,
    results: Sequence[Result],
    rows: Mapping[str, set[Person]],
) -> dict[Row, str]:
    """The cells to write. Everyone who gets none is added to one of the report's lists."""
    # Files are separated by semicolons where the comma is the decimal mark.
    mark = book.decimal_mark(column) or ("," if book.table.separator == ";" else ".")
    claims = Counter(person for people in rows.values() if len(people) == 1 for person in people)
    grades = {}
    for result in results:
        student, people = result.student, sorted(rows[result.student], key=lambda p: p.row.number)
        person = people[0] if len(people) == 1 and claims[people[0]] == 1 else None
        old = person.row.value(column.index) if person else ""
        if result.status != "graded" or result.score is None:
            stale = f" (the gradebook still holds {old})" if is_number(old) else ""
            report.needs_attention.append(f"{student}: {result.note}{stale}")
            if not people:
                report.not_in_gradebook.append(student)
            continue
        grade = write_number(_scaled(result.score, result, report.points_possible), mark)
        if not people:
            report.not_in_gradebook.append(f"{student}, grade {grade}")
        elif person is None:
            rival = ", and so does another submission" if len(people) == 1 else ""
            fits = " and ".join(map(str, people))
            report.ambiguous.append(f"{student}, grade {grade}, fits {fits}{rival}")
        elif old.casefold() in _EXCUSED:
            report.excused.append(f"{student}, grade {grade}")
        else:
            report.written[student] = grade
            if read_number(old, mark) != read_number(grade, mark):
                grades[person.row] = grade
                if is_number(old):
                    report.replaced.append(f"{student}: {old} is now {grade}")
    fitted = {person for people in rows.values() for person in people}
    report.no_submission = [str(person) for person in book.people if person not in fitted]
    return grades


def _scaled(score: float, result: Result, points: float | None) -> float:
    if points is None:
        return score
    if result.max_score <= 0:
        raise UserError(f"{result.assignment} carries no points, so its scores cannot be scaled.")
    return score * points / result.max_score


def _write(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
