"""An assignment as the instructor's source notebook defines it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from losslab_grader import regions
from losslab_grader.errors import UserError
from losslab_grader.marking.notebook_file import Cell, Unreadable, comparable, read_cells
from losslab_grader.sandbox.limits import Limits
from losslab_solutions.syllabus import EXERCISES, LECTURE_OF

_CHECK = re.compile(r"""^(?:losslab\.check|hidden_test)\(["'](\w+)["']\)\s*$""", re.M)
_HIDDEN_IMPORT = re.compile(r"^from losslab_solutions\.nbgrader_cell import .*$", re.M)
_MENTION = re.compile(r"""(?:^def |check\(["'])(\w+)""", re.M)
NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt")


@dataclass(frozen=True)
class SourceCell(Cell):
    @property
    def is_answer(self) -> bool:
        return bool(self.grading.get("solution"))

    @property
    def is_test(self) -> bool:
        return bool(self.grading.get("grade")) and not self.is_answer and self.kind == "code"

    @property
    def has_points(self) -> bool:
        return bool(self.grading.get("grade") or self.grading.get("task"))

    @property
    def points(self) -> float:
        return float(self.grading.get("points", 0))

    @cached_property
    def exercise(self) -> str | None:
        """The exercise that this test cell checks, if it is one of ours."""
        names = [name for name in _CHECK.findall(self.source) if name in EXERCISES]
        return names[0] if self.is_test and names else None

    @cached_property
    def own_test(self) -> str:
        """The instructor's own test code: all of the cell, or what they added to one of ours."""
        code = _HIDDEN_IMPORT.sub("", _CHECK.sub("", self.source)) if self.exercise else self.source
        return code if re.search(r"^\s*[^#\s]", code, re.M) else ""

    @cached_property
    def released(self) -> str:
        source = regions.without_secrets(self.source)
        # `losslab check` compares with the student's copy, whose answers are stubs already.
        is_stub = "# YOUR CODE HERE" in source and "BEGIN SOLUTION" not in source
        if is_stub or not self.is_answer:
            return source
        return regions.stubbed(source, self.kind == "code")

    @cached_property
    def released_text(self) -> str:
        return comparable(self.released)

    @cached_property
    def defines(self) -> frozenset[str]:
        return defined_functions(self.released) if self.is_answer else frozenset()


def defined_functions(source: str) -> frozenset[str]:
    found = re.findall(r"^def +(\w+)|^(\w+) *=(?!=)", source, re.M)
    return frozenset(function or variable for function, variable in found)


@dataclass(frozen=True)
class Assignment:
    name: str
    notebook: str  # the file's name, without .ipynb
    cells: tuple[SourceCell, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)  # released beside the notebook

    @property
    def points(self) -> float:
        return sum(cell.points for cell in self.cells if cell.has_points)

    @cached_property
    def exercises(self) -> tuple[str, ...]:
        return tuple(cell.exercise for cell in self.cells if cell.exercise)

    @cached_property
    def setup(self) -> SourceCell | None:
        """The cell of imports, which is always run."""
        plain = (cell for cell in self.cells if cell.kind == "code" and not cell.has_points)
        return next((cell for cell in plain if "import losslab" in cell.source), None)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(cell.released_text for cell in self.cells)


def from_cells(
    name: str, notebook: str, cells: Iterable[Cell], files: Mapping[str, bytes]
) -> Assignment:
    source = tuple(SourceCell(c.kind, c.source, c.id, c.grading, c.attachments) for c in cells)
    return Assignment(name, notebook, source, files)


def load_assignment(folder: Path) -> Assignment | None:
    """None for a folder with none of our exercises, which is left to nbgrader."""
    found = []
    for path in sorted(folder.glob("*.ipynb")):
        try:
            found.append(
                from_cells(folder.name, path.stem, read_cells(path), files_beside(folder, "**/*"))
            )
        except Unreadable as cause:
            raise UserError(f"{path} {cause}.") from None
    if not any(assignment.exercises for assignment in found):
        return None
    if len(found) > 1:
        raise UserError(f"{folder} holds several notebooks; give each an assignment of its own.")
    ids = [cell.grade_id for cell in found[0].cells if cell.has_points or cell.is_answer]
    if clashes := sorted({each for each in ids if not each or ids.count(each) > 1}):
        raise UserError(f"In {folder}, graded cells share or lack the id {clashes[0]!r}.")
    return found[0]


def files_beside(folder: Path, pattern: str = "*") -> dict[str, bytes]:
    """Helper modules and data, smallest first, as far as a quarter of the scratch folder goes."""
    files, room = {}, Limits.disk // 4
    paths = [
        path
        for path in folder.glob(pattern)
        if path.is_file() and not path.is_symlink()
        if path.suffix.lower() != ".ipynb" and path.name not in NBGRADER_FILES
        if not any(
            part.startswith(".") or part in ("losslab", "__pycache__")
            for part in path.relative_to(folder).parts
        )
    ]
    for path in sorted(paths, key=lambda path: (path.stat().st_size, path))[: Limits.files // 4]:
        room -= path.stat().st_size
        if room >= 0:
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def recognise(
    cells: Sequence[Cell], assignments: Sequence[Assignment], expected: Assignment | None = None
) -> str | None:
    """Which assignment or lecture this is, by content. A tie goes to the first assignment."""
    mentioned = {name for cell in cells for name in _MENTION.findall(cell.source)}
    texts = {cell.text for cell in cells}
    likeness = {
        each.name: 3 * len(mentioned.intersection(each.exercises)) + len(texts & each.texts)
        for each in assignments
        if mentioned.intersection(each.exercises) or len(texts & each.texts) > 3
    }
    # Lectures that are not in the course compete too, so that one is not taken for another.
    covered = {LECTURE_OF[name] for each in assignments for name in each.exercises}
    for name in sorted(mentioned & set(LECTURE_OF)):
        if LECTURE_OF[name] not in covered:
            likeness[LECTURE_OF[name]] = likeness.get(LECTURE_OF[name], 0) + 3
    best = max(likeness, key=lambda name: likeness[name], default=None)
    # A resit or a renamed copy has the same exercises, so content cannot tell them apart.
    twins = [each for each in assignments if each.name == best]
    if expected and twins and set(expected.exercises) & set(twins[0].exercises):
        return expected.name
    return best
