"""Making the gradebook's list of cells follow the source notebook.

nbgrader itself refuses to add or remove a cell once there are submissions.
"""

import json
from typing import Any

from nbformat import from_dict
from nbgrader import api
from nbgrader.utils import compute_checksum, is_locked

from losslab_grader.marking.assignment import Assignment, SourceCell
from losslab_grader.marking.notebook_file import KERNELSPEC


def sync_cells(gradebook: api.Gradebook, assignment: Assignment) -> Any:
    """Returns the gradebook's notebook."""
    try:
        notebook = gradebook.find_notebook(assignment.notebook, assignment.name)
    except api.MissingEntry:
        known = gradebook.update_or_create_assignment(assignment.name).notebooks
        if known:  # the source notebook has been renamed, and its grades go with it
            notebook = known[0]
            notebook.name = assignment.notebook
        else:
            notebook = gradebook.add_notebook(
                assignment.notebook, assignment.name, kernelspec=json.dumps(KERNELSPEC)
            )

    cells = [cell for cell in assignment.cells if cell.grade_id]
    wanted: dict[Any, dict[str, dict[str, Any]]] = {
        api.GradeCell: {c.grade_id: _scored(c) for c in cells if c.grading.get("grade")},
        api.TaskCell: {c.grade_id: _scored(c) for c in cells if c.grading.get("task")},
        api.SolutionCell: {c.grade_id: {} for c in cells if c.is_answer},
        api.SourceCell: {
            c.grade_id: _source(c)
            for c in cells
            if c.has_points or c.is_answer or c.grading.get("locked")
        },
    }
    session = gradebook.db
    for table, by_name in wanted.items():
        for row in session.query(table).filter(table.notebook_id == notebook.id).all():
            if row.name in by_name:
                for column, value in by_name.pop(row.name).items():
                    setattr(row, column, value)
                continue
            for dependent in (api.Grade.__table__, api.Comment.__table__):
                session.execute(dependent.delete().where(dependent.c.cell_id == row.id))
            session.delete(row)
        session.add_all(
            table(name=name, notebook=notebook, **each) for name, each in by_name.items()
        )
    session.commit()
    return notebook


def _scored(cell: SourceCell) -> dict[str, Any]:
    return {"max_score": cell.points, "cell_type": cell.kind}


def _source(cell: SourceCell) -> dict[str, Any]:
    source = cell.released if cell.is_answer else cell.source
    node = from_dict(
        {"cell_type": cell.kind, "source": source, "metadata": {"nbgrader": cell.grading}}
    )
    return {
        "cell_type": cell.kind,
        "locked": is_locked(node),
        "source": source,
        "checksum": compute_checksum(node),
    }
