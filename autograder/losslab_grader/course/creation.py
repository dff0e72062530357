"""`losslab init`: make whatever a course lacks, and leave the rest alone."""

import json
import logging
import re
import secrets
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import InstantiateTests

from losslab_grader.build.notebooks import source_notebook
from losslab_grader.course.cell_sync import sync_cells
from losslab_grader.course.folders import CONFIG_FILE, Course
from losslab_grader.course.handouts import handout
from losslab_grader.errors import UserError
from losslab_grader.files import write_whole
from losslab_solutions.nbgrader_cell import SECRET_FILE
from losslab_solutions.syllabus import LECTURES

CONFIG = """\
from pathlib import Path

c = get_config()  # noqa: F821
course = Path(__file__).resolve().parent

c.CourseDirectory.root = str(course)
c.CourseDirectory.course_id = "{course_id}"

# On a JupyterHub, point this at the folder that students share.
c.Exchange.root = str(course / "exchange")

# With these, `nbgrader autograde`, `generate_feedback` and Formgrader's buttons repair and confine
# submissions, and write feedback, as `losslab grade` does.
c.Autograde.pre_convert_hook = "losslab_grader.course.doors.accept_any_file_name"
c.Autograde.exporter_class = "losslab_grader.course.doors.ConfinedAutograder"
c.GenerateFeedback.exporter_class = "losslab_grader.course.doors.FeedbackPage"
"""


def init_course(root: Path) -> Course:
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file; name a folder for the course.")
    if re.search(r"[][*?]", str(root.resolve())):
        raise UserError(
            f"nbgrader cannot work in {root.resolve()}: choose a path without [ ] * or ?."
        )
    (root / "exchange").mkdir(parents=True, exist_ok=True)
    if not (root / SECRET_FILE).exists():
        write_whole(
            root / SECRET_FILE, json.dumps({"format": 1, "seed": secrets.randbits(63)}).encode()
        )
        (root / SECRET_FILE).chmod(0o600)
    if not (root / CONFIG_FILE).exists():
        course_id = re.sub(r"[^A-Za-z0-9_-]+", "-", root.resolve().name).strip("-") or "course"
        write_whole(root / CONFIG_FILE, CONFIG.format(course_id=course_id).encode())

    course = Course(root)
    with course.locked():
        with course.gradebook() as gradebook:
            known = {assignment.name for assignment in gradebook.assignments}
        # A lecture that the gradebook knows and source/ lacks was deleted or renamed on purpose.
        for lecture in LECTURES.keys() - known:
            folder = course.folder("source", ".", lecture)
            if not any(folder.glob("*.ipynb")):
                write_whole(
                    folder / f"{lecture}.ipynb", nbformat.writes(source_notebook(lecture)).encode()
                )
        for assignment in course.assignments:
            release = course.folder("release", ".", assignment.name)
            if not release.exists():
                _generate_release(course, assignment.name)
            elif assignment.name not in known:
                with course.gradebook() as gradebook:
                    sync_cells(gradebook, assignment)
            write_whole(root / "handouts" / f"{assignment.name}.zip", handout(release))
    return course


def _generate_release(course: Course, name: str) -> None:
    course.directory.assignment_id = name
    generator = GenerateAssignment(coursedir=course.directory, config=course.config)
    generator.log = logging.Logger("quiet", logging.CRITICAL)
    # That step starts a kernel, for a kind of test that the lectures do not use.
    if not (course.root / "autotests.yml").exists():
        generator.preprocessors = [p for p in generator.preprocessors if p is not InstantiateTests]
    try:
        generator.start()
    except NbGraderException:
        raise UserError(
            f"nbgrader cannot release {name}; `nbgrader generate_assignment {name}` says why."
        ) from None
