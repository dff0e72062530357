"""`losslab build`: regenerate every generated file in a checkout."""

import json
from collections.abc import Callable, Sequence

import nbformat

from losslab.checking.suite import VISIBLE, Suite
from losslab_grader.build import execution, notebooks, reference_pages
from losslab_grader.errors import UserError
from losslab_grader.files import write_whole
from losslab_grader.locations import CHECKOUT, LECTURES_FOLDER
from losslab_solutions.syllabus import EXERCISES, LECTURES
from losslab_solutions.visible import make_visible_suite


def all_sections() -> dict[str, str]:
    sections: dict[str, str] = {}
    for lecture, exercises in LECTURES.items():
        placed = notebooks.sections(lecture)
        if list(placed) != (defined := [exercise.name for exercise in exercises]):
            raise UserError(
                f"{lecture}.md should hold these %exercise cells, in order: {', '.join(defined)}."
            )
        sections |= placed
    return sections


def build(only: Sequence[str], say: Callable[[str], None]) -> None:
    if LECTURES_FOLDER != CHECKOUT / "lectures":
        raise UserError("losslab build needs a checkout that is installed with `pip install -e`.")
    chosen = [lecture for lecture in LECTURES if not only or lecture.startswith(tuple(only))]
    if not chosen:
        raise UserError(f"No lecture's name starts with {' or '.join(only)}.")

    sections = all_sections()
    for lecture in chosen:
        for exercise in LECTURES[lecture]:
            stored = make_visible_suite(exercise, sections).to_json()
            text = json.dumps(stored, separators=(",", ":")) + "\n"
            write_whole(VISIBLE / f"{exercise.name}.json", text.encode())
        notebook = execution.for_reading(execution.run_all(notebooks.student_notebook(lecture)))
        write_whole(
            LECTURES_FOLDER / f"{lecture}.ipynb", (nbformat.writes(notebook) + "\n").encode()
        )
        say(f"Built {lecture}")

    executed = {name: nbformat.read(LECTURES_FOLDER / f"{name}.ipynb", 4) for name in LECTURES}
    suites = {
        name: Suite.from_json(json.loads((VISIBLE / f"{name}.json").read_bytes()))
        for name in EXERCISES
    }
    sheet = reference_pages.formula_sheet(executed)
    write_whole(LECTURES_FOLDER / "formula_sheet.md", sheet.encode())
    write_whole(CHECKOUT / "docs" / "exercises.md", reference_pages.exercise_list(suites).encode())
