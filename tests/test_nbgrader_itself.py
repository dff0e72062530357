"""The real nbgrader, with an empty config and with the one that `losslab init` writes."""

import codecs
import csv
import getpass
import json
import shutil

import pytest
from nbgrader.validator import Validator

from submitting import (
    FULL,
    LECTURE,
    WRONG_SIGMOID,
    as_bytes,
    auto_scores,
    cell,
    grade,
    nbgrader,
    place,
    solved,
    submit,
    total,
    untouched,
    with_cell,
)

LOOKUP = """
def {name}(*given):
    from losslab.checking.suite import visible_suite
    for case in visible_suite("{name}").cases:
        if repr(tuple(case.arguments.values())) == repr(given):
            return case.expected[""]
"""


@pytest.mark.usefixtures("launcher")
def test_with_an_empty_config_nbgrader_gives_the_scores_that_losslab_gives(course, tmp_path):
    source = course / "source" / LECTURE / f"{LECTURE}.ipynb"
    notebook = json.loads(source.read_text())
    cell(notebook, "bce_loss-check")["metadata"]["nbgrader"]["points"] = 0.4
    source.write_text(json.dumps(notebook))
    (course / "nbgrader_config.py").write_text("")
    nbgrader(course, "generate_assignment", LECTURE, "--force")

    lookups = {name: LOOKUP.format(name=name) for name in FULL if name != "bce_slope"}
    half_right = "def bce_loss(y_hat, y):\n    np.log(0 * y)\n    return -y * np.log(y_hat)"
    submit(course, "solved", solved())
    submit(course, "untouched", untouched())
    submit(
        course, "lookup", solved(**lookups, bce_slope="def bce_slope(y_hat, y):\n    return -0.2")
    )
    submit(course, "partly", solved(sigmoid=WRONG_SIGMOID, bce_loss=half_right))
    ours = shutil.copytree(course, tmp_path / "ours")
    nbgrader(course, "autograde", LECTURE)
    grade(ours)

    totals = [total(course, student) for student in ("solved", "untouched", "lookup", "partly")]
    assert totals == pytest.approx([5.4, 0, 0, 4.1])
    assert auto_scores(ours) == auto_scores(course)


def test_validate_lists_exactly_the_unfinished_exercises(tmp_path):
    path = tmp_path / f"{LECTURE}.ipynb"
    path.write_bytes(
        as_bytes(solved(sigmoid=WRONG_SIGMOID, bce_slope=cell(untouched(), "bce_slope")["source"]))
    )
    report = Validator().validate(str(path))
    assert list(report) == ["failed"]
    assert [each["source"] for each in report["failed"]] == [
        'losslab.check("sigmoid")',
        'losslab.check("bce_slope")',
    ]


@pytest.mark.usefixtures("launcher")
def test_the_exchange_from_release_to_export(course, tmp_path):
    home = tmp_path / "student"
    home.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(course / 'exchange')!r}\nc.CourseDirectory.course_id = 'course'"
    )
    nbgrader(course, "release_assignment", LECTURE)
    nbgrader(home, "fetch_assignment", LECTURE)
    path = home / LECTURE / f"{LECTURE}.ipynb"
    notebook = json.loads(path.read_text())
    for name in FULL:
        cell(notebook, name)["source"] = cell(solved(sigmoid=WRONG_SIGMOID), name)["source"]
    path.write_text(json.dumps(notebook))
    nbgrader(home, "submit", LECTURE)
    for command in ("collect", "autograde", "generate_feedback"):
        nbgrader(course, command, LECTURE)
    [page] = course.glob("feedback/*/*/*.html")
    by_nbgrader = page.read_text()

    submit(course, "by-email", solved())  # with none of the exchange's files
    assert grade(course).marked == 1
    assert page.read_text() == by_nbgrader
    nbgrader(course, "release_feedback", LECTURE)
    nbgrader(home, "fetch_feedback", LECTURE)
    [fetched] = home.glob(f"{LECTURE}/feedback/*/*.html")
    assert "6 of 7 points" in fetched.read_text()
    assert "hidden_test" not in fetched.read_text()

    nbgrader(course, "export", "--to", "exported.csv")
    rows = csv.DictReader((course / "exported.csv").read_text().splitlines())
    found = {row["student_id"]: row["score"] for row in rows if row["assignment"] == LECTURE}
    assert found == {getpass.getuser(): "6.0", "by-email": "7.0"}


@pytest.mark.usefixtures("launcher")
def test_nbgrader_autograde_repairs_and_confines(course):
    twice = solved()
    twice["cells"].insert(place(twice, "sigmoid"), cell(twice, "sigmoid"))
    submit(course, "duplicate", twice)
    submit(course, "renamed", {"work (1).ipynb": codecs.BOM_UTF8 + as_bytes(solved())})
    submit(course, "truncated", {"work.ipynb": b'{"cells": ['})
    submit(course, "writer", with_cell(untouched(), f"open({str(course / 'gradebook.db')!r}, 'w')"))
    done = nbgrader(course, "autograde", LECTURE)
    assert [total(course, each) for each in ("duplicate", "renamed", "truncated", "writer")] == [
        7,
        7,
        None,
        0,
    ]
    assert "truncated needs attention" in done.stderr
    assert (
        "PermissionError"
        in (course / "autograded" / "writer" / LECTURE / f"{LECTURE}.ipynb").read_text()
    )
