"""What a course's config plugs into nbgrader, so that its own commands and buttons are safe."""

import atexit
from functools import cache
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import NbGraderException
from traitlets import Bool, Float

from losslab_grader.course.folders import Course
from losslab_grader.course.grading import job_for, settings_for
from losslab_grader.course.ledger import Ledger
from losslab_grader.course.submissions import Submission
from losslab_grader.errors import UserError
from losslab_grader.marking import fingerprint
from losslab_grader.marking.autograded import read_record
from losslab_grader.marking.record import Record, ungraded
from losslab_grader.marking.workers import do_job
from losslab_grader.pages.feedback import feedback_page
from losslab_grader.results import Graded
from losslab_grader.sandbox.launchers import Launcher, Unconfinable, make_launcher
from losslab_grader.sandbox.limits import Limits, Mode


def accept_any_file_name(notebooks: list[str], **_: object) -> None:
    """nbgrader skips a notebook whose name it does not know. We find ours by content."""
    folder = Path(notebooks[0]).parent
    if assignment := Course(Path.cwd()).assignment(folder.name):
        notebooks[:] = [str(folder / f"{assignment.notebook}.ipynb")]


@cache
def _launcher(mode: Mode, limits: Limits, secrets: tuple[Path, ...]) -> Launcher:
    launcher = make_launcher(mode, limits, secrets)
    atexit.register(launcher.close)
    return launcher


def _submission(exporter: Any, resources: Any) -> Submission | None:
    """None for an assignment with none of our exercises, which nbgrader handles as usual."""
    course = Course(Path(exporter.parent.coursedir.root), exporter.config)
    assignment = course.assignment(resources["nbgrader"]["assignment"])
    return Submission(course, assignment, resources["nbgrader"]["student"]) if assignment else None


def _enter(submission: Submission, record: Record) -> Graded:
    with submission.course.gradebook() as gradebook:
        ledger = Ledger(submission.course, gradebook, submission.assignment)
        graded = submission.enter(ledger, record)
        ledger.commit()
    return graded


class ConfinedAutograder(NotebookExporter):
    unconfined = Bool(False, help="Run students' code with your own rights.").tag(config=True)
    timeout = Float(Limits.seconds, help="Seconds for one statement or function.").tag(config=True)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        try:
            submission = _submission(self, resources)
            if submission is None:
                return super().from_filename(filename, resources, **options)
            resources["output_extension"] = ".ipynb"
            # nbgrader makes two passes, to sanitise and to run. The first does both.
            if Path(filename).resolve() == submission.autograded.resolve():
                return Path(filename).read_text(encoding="utf-8"), resources
            with submission.course.locked():
                return self._grade(submission), resources
        except UserError as error:
            raise NbGraderException(str(error)) from None

    def _grade(self, submission: Submission) -> str:
        mode: Mode = "none" if self.unconfined else "kernel"
        settings = settings_for(submission.course, mode, Limits(seconds=self.timeout))
        try:
            launcher = _launcher(mode, settings.limits, tuple(settings.secrets))
        except Unconfinable as error:
            _enter(submission, ungraded(submission.assignment, error.reason))
            flag = "set c.ConfinedAutograder.unconfined = True"
            raise UserError(str(error).replace("pass --unconfined", flag)) from None
        digest = fingerprint.of_assignment(submission.assignment, settings.seed)
        record, notebook = do_job(job_for(submission, digest), settings, launcher)
        result = _enter(submission, record).result
        if result.status == "needs_attention":
            self.log.warning("%s needs attention: %s", submission.student, result.note)
        return notebook.decode()


class FeedbackPage(HTMLExporter):
    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        submission = _submission(self, resources)
        if submission is None:
            return super().from_filename(filename, resources, **options)
        record = read_record(Path(filename))
        if record is None or not record.fits(submission.assignment):
            raise NbGraderException(
                f"Grade {submission.student} again: the assignment has changed."
            )
        resources["output_extension"] = ".html"
        submission.write_exchange_files()
        return feedback_page(_enter(submission, record)), resources
