"""`losslab grade`: mark what has changed, and bring the gradebook and the pages up to date."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from losslab_grader.course.folders import Course
from losslab_grader.course.ledger import Ledger
from losslab_grader.course.submissions import Submission
from losslab_grader.files import write_whole
from losslab_grader.lms.spreadsheet_text import csv_bytes
from losslab_grader.marking import fingerprint
from losslab_grader.marking.assignment import Assignment
from losslab_grader.marking.autograded import read_record
from losslab_grader.marking.record import Record
from losslab_grader.marking.workers import Job, Settings, Workers, usable_cores
from losslab_grader.pages.report import Section, report_page, summarise
from losslab_grader.results import Graded, Result
from losslab_grader.sandbox.limits import Limits, Mode

SECONDS_A_COMMIT = 0.5
Entry = tuple[Submission, Record, bytes | None]


@dataclass
class Summary:
    results: list[Result] = field(default_factory=list)
    marked: int = 0  # the rest were unchanged
    never_passed: list[str] = field(default_factory=list)  # the instructor's own tests


def settings_for(course: Course, mode: Mode, limits: Limits) -> Settings:
    return Settings(course.assignments, course.seed, mode, limits, course.secrets)


def grade_course(
    course: Course,
    settings: Settings,
    workers: int | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """The caller holds the course's lock."""
    jobs = {each.name: _jobs(course, each, settings, force) for each in course.assignments}
    summary, total = Summary(), sum(map(len, jobs.values()))
    sections: list[Section] = []

    def entries(pool: Workers, assignment: Assignment) -> Iterator[Entry]:
        unchanged = set(course.students(assignment.name))
        for job, record, notebook in pool.results(jobs[assignment.name]):
            summary.marked += 1
            on_progress(summary.marked, total)
            unchanged.discard(job.student)
            yield Submission(course, assignment, job.student), record, notebook
        for student in sorted(unchanged):
            submission = Submission(course, assignment, student)
            stored = read_record(submission.autograded)
            if stored and stored.fits(assignment):
                yield submission, stored, None

    on_progress(0, total)
    with contextlib.closing(Workers(settings, min(workers or usable_cores(), total))) as pool:
        for assignment in course.assignments:
            if course.students(assignment.name):
                graded = _record(course, assignment, entries(pool, assignment))
                summary.results += [each.result for each in graded]
                summary.never_passed += _never_passed(assignment, graded)
                sections.append(summarise(assignment.name, graded, course.root))
    _write_grades(course, summary.results)
    write_whole(course.root / "report.html", report_page(course.root.name, sections).encode())
    return summary


def job_for(submission: Submission, assignment_digest: bytes) -> Job:
    folder = submission.folder("submitted")
    digest = fingerprint.of_submission(folder, assignment_digest)
    return Job(submission.student, submission.assignment.name, folder, digest)


def _jobs(course: Course, assignment: Assignment, settings: Settings, force: bool) -> list[Job]:
    students, jobs = course.students(assignment.name), []
    digest = fingerprint.of_assignment(assignment, settings.seed) if students else b""
    for student in students:
        submission = Submission(course, assignment, student)
        job, stored = job_for(submission, digest), read_record(submission.autograded)
        current = stored and stored.fingerprint and stored.fingerprint == job.fingerprint
        if force or not current or (stored and 0 < stored.timeout < settings.limits.seconds):
            jobs.append(job)
    return jobs


def _record(course: Course, assignment: Assignment, entries: Iterable[Entry]) -> list[Graded]:
    """The one writer. A submission's rows are all in one commit, and its files follow it."""
    done: list[Graded] = []
    batch: list[tuple[Submission, Graded, bytes | None]] = []
    with course.gradebook() as gradebook:
        ledger = Ledger(course, gradebook, assignment)

        def flush() -> None:
            ledger.commit()
            for submission, graded, notebook in batch:
                submission.write_files(graded, notebook)
                done.append(graded)
            batch.clear()

        due = time.monotonic() + SECONDS_A_COMMIT
        for submission, record, notebook in entries:
            batch.append((submission, submission.enter(ledger, record), notebook))
            if time.monotonic() > due:
                flush()
                due = time.monotonic() + SECONDS_A_COMMIT
        flush()
    return sorted(done, key=lambda graded: graded.result.student)


def _never_passed(assignment: Assignment, graded: Sequence[Graded]) -> list[str]:
    items = [item for each in graded for item in each.record.items if item.score is not None]
    tried, passed = {item.id for item in items}, {item.id for item in items if item.score}
    own = {
        cell.grade_id for cell in assignment.cells if cell.is_test and cell.own_test and cell.points
    }
    return [f"{test}, in {assignment.name}" for test in sorted(own & tried - passed)]


def _write_grades(course: Course, results: Sequence[Result]) -> None:
    header = ("student", "assignment", "score", "max_score", "status", "note")
    rows = ([getattr(result, column) for column in header] for result in results)
    write_whole(course.root / "grades.csv", csv_bytes(header, rows))
