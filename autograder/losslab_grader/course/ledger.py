"""Reading and writing one assignment's rows in nbgrader's gradebook.

It uses nbgrader's tables directly: loading one of its objects runs a dozen subqueries, and every
call of its API commits.
"""

import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from losslab_grader.course.cell_sync import sync_cells
from losslab_grader.course.folders import Course
from losslab_grader.marking.assignment import Assignment
from losslab_grader.marking.record import Record
from losslab_grader.results import Standing

Row = dict[str, Any]
_STUDENTS, _SUBMISSIONS, _NOTEBOOKS, _GRADES, _COMMENTS = _TABLES = [
    model.__table__
    for model in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
    )
]


@dataclass
class _Pending:
    inserts: dict[Any, list[Row]] = field(default_factory=lambda: defaultdict(list))
    updates: list[tuple[Any, str, Row]] = field(default_factory=list)


class Ledger:
    def __init__(self, course: Course, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self._session, self._pending = gradebook.db, _Pending()
        notebook = sync_cells(gradebook, assignment)
        self._notebook_id, self._assignment_id = notebook.id, notebook.assignment_id
        self._due = notebook.assignment.duedate
        self._graded = {c.name: c.id for c in [*notebook.grade_cells, *notebook.task_cells]}
        self._commented = {c.name: c.id for c in [*notebook.solution_cells, *notebook.task_cells]}
        penalties = AssignLatePenalties(config=course.config)
        penalties.log = logging.Logger("quiet", logging.CRITICAL)
        self._late_policy = penalties.plugin_class(parent=penalties)

    def enter(
        self,
        student: str,
        record: Record,
        timestamp: datetime | None,
        name: str,
        revised: Collection[str],
    ) -> Standing:
        """Bring a student's rows up to date, as of the next `commit`. Manual entries are kept."""
        known = self._rows(_STUDENTS, id=student)
        if not known:
            self._pending.inserts[_STUDENTS].append(
                {"id": student, "last_name": name[:128] or None}
            )
        submission = self._row(
            _SUBMISSIONS,
            self._rows(_SUBMISSIONS, assignment_id=self._assignment_id, student_id=student),
            {"assignment_id": self._assignment_id, "student_id": student},
            {"timestamp": timestamp},
        )
        link = {"assignment_id": submission["id"], "notebook_id": self._notebook_id}
        notebooks = self._rows(_NOTEBOOKS, **link)
        notebook_id = notebooks[0]["id"] if notebooks else api.new_uuid()

        scores, to_review = self._enter_grades(notebook_id, record, not notebooks, revised)
        comments = self._enter_comments(notebook_id, record, is_new=not notebooks)
        penalty = self._penalty(student, submission, sum(score or 0 for score in scores.values()))
        self._row(
            _NOTEBOOKS, notebooks, link | {"id": notebook_id}, {"late_submission_penalty": penalty}
        )
        return Standing(scores, comments, penalty or 0.0, to_review)

    def commit(self) -> None:
        pending, self._pending = self._pending, _Pending()
        for table in _TABLES:
            if pending.inserts[table]:
                self._session.execute(table.insert(), pending.inserts[table])
        for table, identity, values in pending.updates:
            self._session.execute(table.update().where(table.c.id == identity).values(values))
        self._session.commit()

    def _enter_grades(
        self, notebook_id: str, record: Record, is_new: bool, revised: Collection[str]
    ) -> tuple[dict[str, float | None], list[str]]:
        scores, to_review = {}, []
        for item in record.items:
            link = {"notebook_id": notebook_id, "cell_id": self._graded[item.id]}
            found = [] if is_new else self._rows(_GRADES, **link)
            old = found[0] if found else {}
            manual, extra = old.get("manual_score"), old.get("extra_credit")
            if manual is None:
                review = item.score is None
            else:  # as in nbgrader, a manual score stands, and is flagged if the work has changed
                review = old["needs_manual_grade"] or old["auto_score"] != item.score
                review = review or item.id in revised
                to_review += [item.id] * review
            self._row(
                _GRADES, found, link, {"auto_score": item.score, "needs_manual_grade": review}
            )
            score = item.score if manual is None else manual
            scores[item.id] = None if score is None else score + (extra or 0)
        return scores, to_review

    def _enter_comments(self, notebook_id: str, record: Record, is_new: bool) -> dict[str, str]:
        comments = {}
        for name, cell_id in self._commented.items():
            link = {"notebook_id": notebook_id, "cell_id": cell_id}
            automatic = "No response." if name in record.unanswered else None
            found = [] if is_new else self._rows(_COMMENTS, **link)
            row = self._row(_COMMENTS, found, link, {"auto_comment": automatic})
            if row.get("manual_comment"):
                comments[name] = row["manual_comment"]
        return comments

    def _penalty(self, student: str, submission: Row, score: float) -> float | None:
        if not (self._due and submission["timestamp"]):
            return None
        due = self._due + submission["extension"] if submission.get("extension") else self._due
        late = (submission["timestamp"] - due).total_seconds()
        penalty = (
            self._late_policy.late_submission_penalty(student, score, late) if late > 0 else None
        )
        return None if penalty is None else float(min(max(penalty, 0), score))

    def _rows(self, table: Any, **where: str) -> list[Row]:
        return [
            dict(row) for row in self._session.execute(table.select().filter_by(**where)).mappings()
        ]

    def _row(self, table: Any, found: list[Row], link: Row, values: Row) -> Row:
        """Update the row that was found, if it differs, or add one."""
        if not found:
            row = {"id": api.new_uuid()} | link | values
            self._pending.inserts[table].append(row)
            return row
        if any(found[0][column] != value for column, value in values.items()):
            self._pending.updates.append((table, found[0]["id"], values))
        return found[0] | values
