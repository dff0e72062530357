"""The instructor's commands."""

from dataclasses import dataclass
from pathlib import Path

from rich import progress
from sqlalchemy.exc import DatabaseError

from losslab_grader.commands.output import console, say
from losslab_grader.course.folders import Course
from losslab_grader.course.grading import Summary, grade_course, settings_for
from losslab_grader.errors import UserError
from losslab_grader.files import write_whole
from losslab_grader.gradescope.bundle import autograder_zip
from losslab_grader.lms.export import export as fill_gradebook
from losslab_grader.lms.intake import take_in
from losslab_grader.marking.assignment import recognise
from losslab_grader.marking.notebook_file import Unreadable, parse_cells
from losslab_grader.sandbox.limits import Limits, Mode

MOST_LISTED = 20


@dataclass(frozen=True)
class Options:
    unconfined: bool = False
    timeout: float = Limits.seconds
    workers: int | None = None
    force: bool = False


def grade(root: Path, download: Path | None, assignment: str | None, options: Options) -> None:
    course = Course(root)
    if assignment and not download:
        raise UserError(
            "--assignment says which lecture a download is for, so name a download too."
        )
    with course.locked():
        if download:
            _take_in(course, download, assignment)
        summary = _grade(course, options)
    flagged = [result for result in summary.results if result.status == "needs_attention"]
    say(
        f"Graded {summary.marked} new or changed of {len(summary.results)} submissions; "
        f"{len(flagged)} need{'s' * (len(flagged) == 1)} attention."
    )
    for result in flagged[:MOST_LISTED]:
        say(f"  {result.student}, {result.assignment}: {result.note}", "yellow")
    doubtful = [r for r in summary.results if r.doubt and r.status == "graded"]
    for result in doubtful[:MOST_LISTED]:
        say(f"  Worth a look: {result.student}, {result.assignment}: {result.doubt}", "yellow")
    for test in summary.never_passed:
        say(
            f"  Nobody passes your own test {test}. Does it run on the answers in source/?",
            "yellow",
        )
    for folder in _strays(course)[:MOST_LISTED]:
        say(f"  Not graded, since it is not in a losslab assignment's folder: {folder}", "yellow")
    say(f"Grades: {root / 'grades.csv'}\nReport: {root / 'report.html'}")


def _strays(course: Course) -> list[Path]:
    names = {assignment.name for assignment in course.assignments}
    submitted = course.root / course.directory.submitted_directory
    found = [path for path in submitted.glob("[!._]*") if path.is_file()]
    found += [path for path in submitted.glob("[!._]*/[!._]*") if path.name not in names]
    return sorted(path.relative_to(course.root) for path in found)


def _take_in(course: Course, download: Path, assignment: str | None) -> None:
    expected = course.named(assignment) if assignment else None

    def lecture_of(content: bytes) -> str | None:
        try:
            name = recognise(parse_cells(content), course.assignments, expected)
        except Unreadable:
            return None
        return name if any(each.name == name for each in course.assignments) else None

    if course.folder("submitted", "s", "a") != course.root / "submitted" / "s" / "a":
        raise UserError("A download can be taken in only with nbgrader's usual submitted/ layout.")
    intake = take_in(course.root, download, lecture_of, expected.name if expected else None)
    fates = [file.fate for file in intake.files]
    counts = ", ".join(f"{fates.count(fate)} {fate}" for fate in ("superseded", "set aside"))
    lectures = ", ".join(intake.assignments)
    files = f"{len(fates)} file{'s' * (len(fates) != 1)}"
    say(f"Took in {files} ({intake.system}) for {lectures}: {counts}.")
    # A student with nothing to grade is listed after grading, with the cause.
    listed = {None, *(file.student for file in intake.files if file.fate == "graded")}
    aside = [
        f for f in intake.files if f.fate == "set aside" and not f.routine and f.student in listed
    ]
    for file in aside[:MOST_LISTED]:
        say(f"  Set aside {file.path}: {file.reason}")
    say(f"Every file is listed in {intake.account}")


def _grade(course: Course, options: Options) -> Summary:
    mode: Mode = "none" if options.unconfined else "kernel"
    settings = settings_for(course, mode, Limits(seconds=options.timeout))
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        "Grading",
        *columns,
        "left",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("", total=None)
        try:
            return grade_course(
                course,
                settings,
                options.workers,
                options.force,
                lambda done, total: bar.update(task, completed=done, total=total),
            )
        except DatabaseError as error:
            raise UserError(
                f"The gradebook cannot be used ({error.orig}). Put that right, and run again."
            ) from None


def export(
    root: Path,
    gradebook: Path,
    output: Path,
    assignment: str | None,
    column: str | None,
    options: Options,
) -> None:
    course = Course(root)
    name = assignment and course.named(assignment).name
    with course.locked():
        # Grading first means that no stale score is exported, and that manual grades count.
        results = _grade(course, options).results
        for line in fill_gradebook(course.root, results, gradebook, output, name, column).summary():
            say(line)


def gradescope(root: Path, name: str, output: Path | None) -> None:
    course = Course(root)
    assignment = course.named(name)
    output = output or root / "gradescope" / f"{assignment.name}.zip"
    write_whole(output, autograder_zip(course, assignment))
    automatic = sum(cell.points for cell in assignment.cells if cell.is_test)
    say(f"Wrote {output}\nSet the autograder's points to {automatic:g}. The zip holds the answers.")
