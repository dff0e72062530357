"""Taking a download of submissions into a course, with an account of every file."""

import hashlib
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from losslab_grader.errors import UserError
from losslab_grader.files import write_whole
from losslab_grader.lms.archives import CLUTTER, Entry, is_clutter, open_download
from losslab_grader.lms.attempts import split_attempts
from losslab_grader.lms.filing import file_attempts
from losslab_grader.lms.layouts import Upload, lms_uploads
from losslab_grader.lms.names import printable
from losslab_grader.lms.plain_layout import plain_uploads
from losslab_grader.lms.receipts import PLAIN
from losslab_grader.lms.spreadsheet_text import csv_bytes
from losslab_grader.lms.student_ids import choose_student_ids, identity
from losslab_grader.lms.unpacking import StudentFile, unpack


@dataclass(frozen=True)
class FileFate:
    path: str  # in the download, fit to print
    student: str | None
    fate: Literal["graded", "superseded", "set aside"]
    reason: str
    routine: bool = False  # clutter, the handout's package and the like: not worth printing


@dataclass(frozen=True)
class Intake:
    system: str
    assignments: tuple[str, ...]
    files: tuple[FileFate, ...]
    account: Path  # `files` as CSV


def take_in(
    course: Path,
    download: Path,
    recognise: Callable[[bytes], str | None],
    assignment: str | None = None,
) -> Intake:
    """File each student's latest attempt under submitted/. One intake at a time per course."""
    _refuse_overlap(course, download)
    with open_download(download) as entries, _scratch_folder(course) as scratch:
        usable = [entry for entry in entries if not entry.escapes]
        uploads = lms_uploads(usable) or plain_uploads(download, usable, recognise)
        if not uploads:
            raise UserError(f"{download} holds no submissions: it has no student's file or folder.")
        system = uploads[0].receipt.system
        by_person: dict[str, list[Upload]] = defaultdict(list)
        for upload in uploads:
            by_person[identity(upload.receipt)].append(upload)
        work = {who: unpack(theirs, scratch, recognise) for who, theirs in by_person.items()}

        by_content = system == PLAIN and assignment is None
        main = assignment or _commonest_lecture(download, work, may_tie=by_content)
        lectures = {file.lecture for files in work.values() for file in files if file.lecture}
        lectures |= {path.name for path in course.glob("source/*") if path.is_dir()}
        people = {who: theirs[-1].receipt for who, theirs in by_person.items()}
        students = choose_student_ids(course, people, main)

        owned = {upload.entry for upload in uploads}
        fates = [_unowned(entry) for entry in entries if entry not in owned]
        assignments: set[str] = set()
        for who, files in work.items():
            groups = _by_lecture(files, lectures, main) if by_content else {main: files}
            assignments.update(groups)
            for name, group in groups.items():
                fates.extend(_file_work(course, students[who], name, group, scratch))

    # A helper module may have been filed with several lectures, but it is one file.
    account = tuple(sorted(dict.fromkeys(fates), key=lambda fate: fate.path))
    written = _write_account(course, download, account)
    return Intake(system, tuple(sorted(assignments)), account, written)


def _refuse_overlap(course: Path, download: Path) -> None:
    home, source = course.resolve(), download.resolve()
    if home.is_relative_to(source):
        raise UserError(f"{download} holds the course itself: give only the submissions.")
    if source.is_relative_to(home / "submitted"):
        raise UserError(f"{download} is already in the course: grade without naming it.")


@contextmanager
def _scratch_folder(course: Path) -> Iterator[Path]:
    # Inside the course, so that a finished folder moves into place in one step.
    scratch = course / "intake" / ".partial"
    shutil.rmtree(scratch, ignore_errors=True)  # left by a run that was killed
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _commonest_lecture(
    download: Path, work: Mapping[str, Sequence[StudentFile]], may_tie: bool
) -> str:
    # One vote a student for each lecture, however many copies they sent.
    votes = Counter(
        lecture
        for files in work.values()
        for lecture in {file.lecture for file in files}
        if lecture
    )
    if not votes:
        raise UserError(
            f"No file in {download} is a readable notebook of this course: "
            "if it is the right download, name its lecture with --assignment."
        )
    leaders = sorted(lecture for lecture in votes if votes[lecture] == max(votes.values()))
    if len(leaders) > 1 and not may_tie:
        raise UserError(
            f"{download} holds as much of {' as of '.join(leaders)}: "
            "say which it is for with --assignment."
        )
    return leaders[-1]


def _by_lecture(
    files: Sequence[StudentFile], lectures: set[str], main: str
) -> dict[str, list[StudentFile]]:
    """Notebooks go by their content, or failing that their name; other files follow them."""
    groups: dict[str, list[StudentFile]] = defaultdict(list)
    others = []
    for file in files:
        named = [lecture for lecture in lectures if lecture in "/".join(file.own_path)]
        hint = max(sorted(named), key=len, default=None)
        if file.is_notebook or (hint and not file.ignored and not file.name.endswith(".py")):
            groups[file.lecture or hint or main].append(file)
        else:
            others.append((file, hint))
    homes = sorted(groups) or [main]
    for file, hint in others:
        if hint and hint in homes:
            groups[hint].append(file)
        else:
            for lecture in homes if file.name.endswith(".py") else homes[-1:]:
                groups[lecture].append(file)
    return groups


def _file_work(
    course: Path, student: str, assignment: str, files: Sequence[StudentFile], scratch: Path
) -> list[FileFate]:
    attempts = split_attempts(files, assignment)
    is_current = file_attempts(course, student, assignment, attempts, scratch)
    fates = []
    for attempt in attempts:
        kept = f"kept in attempts/{student}/{assignment}/{attempt.receipt.attempt}"
        superseded = attempt is not attempts[-1] or not is_current
        for file, reason in attempt.reasons.items():
            path = printable(file.path)
            if superseded and file.copy:
                fates.append(FileFate(path, student, "superseded", f"an earlier attempt, {kept}"))
            elif reason:
                fates.append(FileFate(path, student, "set aside", reason, bool(file.ignored)))
            else:
                fates.append(FileFate(path, student, "graded", ""))
    return fates


def _unowned(entry: Entry) -> FileFate:
    path = printable(entry.path)
    if entry.escapes or entry.refusal:
        cause = entry.refusal or "its path leaves the folder"
        return FileFate(path, None, "set aside", f"refused, because {cause}")
    if is_clutter(entry.parts):
        return FileFate(path, None, "set aside", CLUTTER, routine=True)
    is_index = entry.parts[-1] == "index.html"  # Brightspace's table of contents
    return FileFate(path, None, "set aside", "its name does not say whose it is", is_index)


def _write_account(course: Path, download: Path, fates: Sequence[FileFate]) -> Path:
    path = course / "intake" / f"{download.absolute().name}.csv"
    content = csv_bytes(
        ("file", "student", "fate", "reason"),
        ((fate.path, fate.student, fate.fate, fate.reason) for fate in fates),
    )
    # Canvas calls every week's download submissions.zip.
    if path.is_file() and (previous := path.read_bytes()) != content:
        write_whole(path.with_suffix(f".{hashlib.sha256(previous).hexdigest()[:8]}.csv"), previous)
    write_whole(path, content)
    return path
