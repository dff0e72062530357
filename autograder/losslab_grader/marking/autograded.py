"""The notebook that Formgrader opens: the student's work and its results, with no hidden test."""

import json
import re
from pathlib import Path
from typing import Any

from losslab import cards
from losslab_grader.marking.assignment import Assignment
from losslab_grader.marking.marker import Marked
from losslab_grader.marking.notebook_file import KERNELSPEC
from losslab_grader.marking.rebuilding import Slot
from losslab_grader.marking.record import Item, Record


def autograded_notebook(marked: Marked, assignment: Assignment) -> bytes:
    record = marked.record
    slots = marked.slots or [Slot(cell.kind, cell.released, cell) for cell in assignment.cells]
    items = {item.id: item for item in record.items}
    said = [f"Not graded: {record.problem}."] * bool(record.problem) + record.notes
    cells = [_cell("code", "# Notes from grading", _stream("\n".join(said)))] if said else []
    for index, slot in enumerate(slots):
        ran = (marked.ran or {}).get(index)
        outputs = _stream(f"{ran.output}\n{ran.error}".strip()) if ran and slot.own else []
        if slot.origin and slot.origin.is_test:
            outputs = _result(items[slot.origin.grade_id])
        cell = _cell(
            slot.kind,
            _inert(slot.source) if slot.own and slot.kind != "code" else slot.source,
            outputs,
        )
        if slot.origin and slot.origin.grading:
            cell["metadata"]["nbgrader"] = slot.origin.grading
        holder = slot.own or slot.origin
        if slot.kind != "code" and holder and (pictures := _pictures(holder.attachments)):
            cell["attachments"] = pictures
        cells.append(cell)
    metadata = {
        "kernelspec": KERNELSPEC,
        "language_info": {"name": "python"},
        "losslab": record.to_json(),
    }
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook).encode()


def read_record(notebook: Path) -> Record | None:
    try:
        return Record.from_json(json.loads(notebook.read_bytes())["metadata"]["losslab"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _cell(kind: str, source: str, outputs: list[Any]) -> dict[str, Any]:
    if kind != "code":
        return {"cell_type": "markdown", "metadata": {}, "source": source}
    return {
        "cell_type": kind,
        "metadata": {},
        "source": source,
        "outputs": outputs,
        "execution_count": None,
    }


def _stream(text: str) -> list[Any]:
    return [{"output_type": "stream", "name": "stdout", "text": text}] if text else []


def _result(item: Item) -> list[Any]:
    if item.score is None:
        return []
    outputs = _stream(f"{item.score:g} of {item.points:g} points")
    if item.verdict:
        card = {"text/plain": item.verdict.message, "text/html": cards.verdict_html(item.verdict)}
        outputs = [{"output_type": "display_data", "data": card, "metadata": {}}]
    # Where nbgrader would look for the score.
    points = {"text/plain": repr(item.score), "text/html": "<span></span>"}
    return [
        *outputs,
        {"output_type": "execute_result", "data": points, "metadata": {}, "execution_count": None},
    ]


def _inert(markdown: str) -> str:
    """Formgrader renders Markdown unfiltered, so a student's tags and odd links are broken up."""
    spaced = re.sub(r"<(?=[A-Za-z/!?])", "< ", markdown)
    return re.sub(r"\](?=:|\((?!attachment:|https?://))", "] ", spaced)


def _pictures(attachments: Any) -> dict[str, Any]:
    """Pictures pasted into a written answer."""
    kept = {}
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        for kind in ("image/png", "image/jpeg"):
            content = bundle.get(kind) if isinstance(bundle, dict) else None
            if isinstance(content, str) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", content):
                kept[name] = {kind: content}
    return kept
