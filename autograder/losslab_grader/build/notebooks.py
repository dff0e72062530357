"""A lecture's master, and the source, student and worked notebooks made from it."""

import copy
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import jupytext
from nbformat import NotebookNode, from_dict, v4
from nbgrader.utils import compute_checksum

from losslab_grader import regions
from losslab_grader.build import exercise_cells
from losslab_grader.locations import LECTURES_FOLDER
from losslab_grader.marking.notebook_file import KERNELSPEC
from losslab_solutions.syllabus import EXERCISES

_DIRECTIVE = re.compile(r"%exercise (\w+)")
_METADATA = {
    "kernelspec": KERNELSPEC,
    "language_info": {"name": "python"},
}


@cache
def _master(lecture: str) -> NotebookNode:
    master: NotebookNode = jupytext.read(LECTURES_FOLDER / "src" / f"{lecture}.md", fmt="md")
    return master


def title(lecture: str) -> str:
    return str(_master(lecture).cells[0].source.splitlines()[0].lstrip("# "))


def sections(lecture: str) -> dict[str, str]:
    """For each exercise in the master, in order, the section that holds it."""
    found, section = {}, ""
    for cell in _master(lecture).cells:
        if cell.cell_type == "markdown":
            for number, heading in re.findall(r"^## (\d+)\. (.+)$", cell.source, re.M):
                section = f"section {number} ({heading})"
        elif directive := _DIRECTIVE.fullmatch(cell.source.strip()):
            found[directive[1]] = section
    return found


def source_notebook(lecture: str) -> NotebookNode:
    """The instructor's notebook, with answers and hidden tests."""
    return NotebookNode(v4.new_notebook(cells=list(_cells(lecture)), metadata=from_dict(_METADATA)))


def student_notebook(lecture: str, worked: bool = False) -> NotebookNode:
    notebook = copy.deepcopy(source_notebook(lecture))
    for cell in notebook.cells:
        if grading := cell.metadata.get("nbgrader"):
            cell.source = regions.without_secrets(cell.source)
            if grading.solution:
                cell.source = (
                    regions.worked(cell.source) if worked else regions.stubbed(cell.source, True)
                )
            grading.update(cell_type=cell.cell_type, checksum=compute_checksum(cell))
    return notebook


def _cells(lecture: str) -> Iterator[NotebookNode]:
    number, used = 0, set[str]()
    for cell in _master(lecture).cells:
        if cell.cell_type == "code" and (directive := _DIRECTIVE.fullmatch(cell.source.strip())):
            number += 1
            yield from _exercise(directive[1], number)
            continue
        # An id made from the text stays the same when other cells come and go.
        identity = hashlib.sha256(cell.source.encode()).hexdigest()[:10]
        while identity in used:
            identity += "x"
        used.add(identity)
        make: Any = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
        yield make(cell.source, id=identity, metadata=cell.metadata)


def _exercise(name: str, number: int) -> Iterator[NotebookNode]:
    exercise = EXERCISES[name]

    def metadata(identity: str, test: bool) -> Any:
        grading: dict[str, Any] = {"grade_id": identity, "schema_version": 3, "task": False}
        grading |= {"grade": test, "locked": test, "solution": not test}
        if test:
            grading["points"] = exercise.points
        return from_dict({"deletable": False, "editable": not test, "nbgrader": grading})

    check = f"{name}-check"
    yield v4.new_markdown_cell(exercise_cells.statement(exercise, number), id=f"{name}-task")
    yield v4.new_code_cell(exercise_cells.answer(exercise), id=name, metadata=metadata(name, False))
    yield v4.new_code_cell(exercise_cells.test(exercise), id=check, metadata=metadata(check, True))
