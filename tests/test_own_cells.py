"""Cells that an instructor adds to a lecture, and changes to a course after it is made."""

import json
import shutil

import pytest
from nbgrader.api import Gradebook

from losslab_grader.commands import teaching
from losslab_grader.course.creation import init_course
from losslab_grader.marking.assignment import from_cells
from losslab_grader.marking.marker import mark_notebook
from losslab_grader.marking.notebook_file import parse_cells
from losslab_grader.marking.rebuilding import rebuild
from submitting import (
    LECTURE,
    WRONG_SIGMOID,
    as_bytes,
    code,
    grade,
    grades,
    nbgrader_metadata,
    scores,
    solved,
    submit,
    untouched,
)

pytestmark = pytest.mark.usefixtures("launcher")


def prose(source, identity="prose", **grading):
    metadata = {"nbgrader": nbgrader_metadata(identity, **grading)} if grading else {}
    return {"cell_type": "markdown", "id": identity, "metadata": metadata, "source": source}


QUESTION = prose("Why not squared error?", "question")
ESSAY = prose("YOUR ANSWER HERE", "essay", grade=True, solution=True, points=4)
PLOT = code(
    "# YOUR CODE HERE\nraise NotImplementedError()", "plot", grade=True, solution=True, points=2
)


@pytest.fixture
def scored(launcher):
    def score(added, handed_in, files=None, **answers):
        def cells(notebook, more):
            return parse_cells(as_bytes({"cells": notebook["cells"] + more}))

        assignment = from_cells(LECTURE, LECTURE, cells(untouched(), added), files or {})
        rebuilt = rebuild(cells(solved(**answers), handed_in), assignment)
        return scores(mark_notebook(rebuilt, {}, assignment, launcher, 1).record)

    return score


@pytest.mark.parametrize(
    ("answer", "handed_in", "expected"),
    [
        (ESSAY, [QUESTION, ESSAY], 0),
        (ESSAY, [QUESTION, ESSAY, prose("It stalls.")], None),
        (ESSAY, [QUESTION | {"source": "Why not squared error? It stalls."}, ESSAY], None),
        (PLOT, [QUESTION, PLOT], 0),
        (PLOT, [QUESTION, PLOT, code("print(1)")], None),
        (PLOT, [QUESTION, code("print(1)")], None),
    ],
)
def test_only_a_true_blank_is_given_0_unread(scored, answer, handed_in, expected):
    assert scored([QUESTION, answer], handed_in)[answer["id"]] == expected


def own_test(source):
    return code(source, "mine", grade=True, locked=True, points=1)


def test_a_read_only_cell_comes_from_the_source(scored):
    given, test = (
        code("half = 0.88", "given", locked=True),
        own_test("assert abs(sigmoid(2.0) - half) < 0.01"),
    )
    assert scored([given, test], [given, test])["mine"] == 1
    assert (
        scored([given, test], [given | {"source": "half = 0.12"}, test], sigmoid=WRONG_SIGMOID)[
            "mine"
        ]
        == 0
    )


def test_own_tests_see_the_lectures_data_the_sources_files_and_a_late_answer(scored):
    test = own_test("assert len(tumours.y) == int(open('data/n.txt').read()) == odds()")
    late = code("def odds():\n    return 427")
    assert scored([test], [test, late], {"data/n.txt": b"427"})["mine"] == 1


def test_a_manual_score_survives_a_renamed_source_and_is_queried_when_the_work_changes(course):
    submit(course, "ann", solved(sigmoid=WRONG_SIGMOID))
    grade(course)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        book.find_grade("sigmoid-check", LECTURE, LECTURE, "ann").manual_score = 0.5
        book.db.commit()
    source = course / "source" / LECTURE / f"{LECTURE}.ipynb"
    notebook = json.loads(source.read_text())
    source.unlink()
    notebook["cells"].append(own_test("assert False"))
    source.with_name("hw1.ipynb").write_text(json.dumps(notebook))
    summary = grade(course)
    assert (summary.results[0].score, summary.results[0].doubt) == (6.5, "")
    assert summary.never_passed == [f"mine, in {LECTURE}"]
    submit(course, "ann", solved())
    assert "manual score to review" in grade(course).results[0].note
    assert "worth a look" in (course / "report.html").read_text()


def test_a_blank_that_replaces_real_work_is_pointed_out(course, tmp_path, capsys):
    for work in (solved(), untouched()):
        (tmp_path / "ann.ipynb").write_bytes(as_bytes(work))
        teaching.grade(course, tmp_path / "ann.ipynb", None, teaching.Options(workers=1))
    assert "replaced an earlier attempt" in grades(course)["ann"]["note"]
    assert "Worth a look: ann" in capsys.readouterr().out


def test_init_does_not_bring_back_a_deleted_lecture(course):
    shutil.rmtree(course / "source" / "08_training")
    assert len(init_course(course).assignments) == 7
