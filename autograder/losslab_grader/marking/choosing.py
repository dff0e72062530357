"""Finding the notebook to grade among the files that a student handed in."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from losslab_grader.marking.assignment import NBGRADER_FILES, Assignment, recognise
from losslab_grader.marking.notebook_file import Unreadable, read_cells
from losslab_grader.marking.rebuilding import Rebuilt, rebuild

MOST_FILES = 200
NO_FILE = "no file was handed in"
_CLUTTER = ("__MACOSX", "__pycache__", "losslab", "feedback")


class NothingToGrade(Exception):
    pass


def submitted_files(folder: Path, depth: int = 2) -> list[Path]:
    """The student's files, down to a handout that was unpacked inside the folder."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _CLUTTER:
            continue
        if path.is_symlink() or path.is_file():
            found.append(path)
        elif depth and path.is_dir():
            found += submitted_files(path, depth - 1)
    return found[:MOST_FILES]


def choose_notebook(
    folder: Path, assignment: Assignment, others: Sequence[Assignment]
) -> tuple[Path, Rebuilt]:
    files = [path for path in submitted_files(folder) if path.name not in NBGRADER_FILES]
    candidates: dict[Path, Rebuilt] = {}
    damaged, strangers = list[str](), list[str]()
    for path in files:
        name = _shown(path, folder)
        if not any(suffix.lower() in (".ipynb", ".json") for suffix in path.suffixes):
            strangers.append(f"{name} is not a notebook")
            continue
        try:
            if path.is_symlink():
                raise Unreadable("is a link, which is not followed")
            cells = read_cells(path)
        except Unreadable as cause:
            (damaged if path.suffix.lower() == ".ipynb" else strangers).append(f"{name} {cause}")
            continue
        lecture = recognise(cells, [assignment, *others], assignment)
        if lecture == assignment.name:
            candidates[path] = rebuild(cells, assignment)
        else:
            strangers.insert(0, f"{name} is {lecture or 'another notebook'}, not {assignment.name}")

    worked = {rebuilt.work: path for path, rebuilt in candidates.items() if rebuilt.work}
    if len(worked) > 1:
        names = " and ".join(_shown(path, folder) for path in list(worked.values())[:5])
        raise NothingToGrade(f"{names} hold different work; remove all but one and grade again")
    # An untouched copy beside a damaged one is no evidence that no work was done.
    if not candidates or (damaged and not worked):
        raise NothingToGrade("; ".join((damaged or strangers)[:3]) or NO_FILE)

    extras = [
        path
        for path in files
        if path not in candidates and path.relative_to(folder).as_posix() not in assignment.files
    ]
    if not worked and (elsewhere := extras or _worked_checkpoints(folder, assignment)):
        raise NothingToGrade(
            f"the notebook is untouched; the work may be in {_shown(elsewhere[0], folder)}"
        )

    path = next(iter(worked.values() or candidates))
    notes = [f"not graded: {each}" for each in damaged[:3]]
    if path != folder / f"{assignment.notebook}.ipynb":
        notes.append(f"graded {_shown(path, folder)}, recognised by its content")
    return path, replace(candidates[path], repairs=notes + candidates[path].repairs)


def _worked_checkpoints(folder: Path, assignment: Assignment) -> list[Path]:
    found = []
    for path in sorted(folder.glob(".ipynb_checkpoints/*.ipynb"))[:5]:
        with contextlib.suppress(Unreadable):
            if not path.is_symlink() and rebuild(read_cells(path), assignment).work:
                found.append(path)
    return found


def _shown(path: Path, folder: Path) -> str:
    name = path.relative_to(folder).as_posix()[:120]
    return "".join(letter if letter.isprintable() else "?" for letter in name)
