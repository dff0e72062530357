"""`losslab grade` on a course: the gradebook, the files, and running it again."""

import errno
import json
import random
import signal
import subprocess
import sys
import time
from datetime import timedelta

import psutil
import pytest
from nbgrader.api import Gradebook

from losslab_grader.course import submissions
from losslab_grader.course.folders import Course
from submitting import (
    LECTURE,
    RIGHT_SIGMOID,
    WRONG_SIGMOID,
    as_bytes,
    auto_scores,
    cell,
    code,
    grade,
    grades,
    losslab,
    nbgrader_metadata,
    place,
    solved,
    submit,
    total,
    untouched,
    with_cell,
)

pytestmark = pytest.mark.usefixtures("launcher")


def gradebook(course):
    return Gradebook(f"sqlite:///{course}/gradebook.db", "course")


def feedback(course, student):
    return (course / "feedback" / student / LECTURE / f"{LECTURE}.html").read_text()


def change_source(course, change):
    path = course / "source" / LECTURE / f"{LECTURE}.ipynb"
    notebook = json.loads(path.read_text())
    change(notebook)
    path.write_text(json.dumps(notebook))


def test_grades_then_regrades_only_what_changed_and_never_keeps_a_stale_score(course):
    for student in ("ann", "bo", "cy"):
        submit(course, student, solved())
    submit(course, "dee", untouched())
    handed_in = {path: path.read_bytes() for path in course.glob("submitted/*/*/*")}
    done = losslab("grade", course)
    assert "Graded 4 new or changed of 4" in done.stdout, done.stderr
    assert {path: path.read_bytes() for path in course.glob("submitted/*/*/*")} == handed_in
    assert list(grades(course)["ann"].values()) == ["ann", LECTURE, "7.0", "7.0", "graded", ""]
    assert grades(course)["dee"]["score"] == "0.0"
    assert grade(course).marked == 0

    worse = solved(sigmoid=WRONG_SIGMOID)
    submit(course, "bo", worse | {"cells": [each | {"metadata": {}} for each in worse["cells"]]})
    submit(course, "cy", as_bytes(solved())[:900])
    assert grade(course).marked == 2
    row = grades(course)["cy"]
    assert (row["score"], row["status"]) == ("", "needs_attention") and "cut short" in row["note"]
    assert [total(course, student) for student in ("ann", "bo", "cy")] == [7, 6, None]
    assert "mirrored" in feedback(course, "bo") and "np.exp(z)" in feedback(course, "bo")

    (course / "gradebook.db").unlink()
    assert grade(course).marked == 0
    assert total(course, "bo") == 6


def test_manual_scores_comments_and_the_late_policy_survive(course):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    for student, day in (("ann", 1), ("late", 9)):
        submit(
            course,
            student,
            {
                "a.ipynb": solved(sigmoid=WRONG_SIGMOID),
                "timestamp.txt": f"2026-01-0{day} 10:00:00 UTC".encode(),
            },
        )
    with gradebook(course) as book:
        book.update_or_create_assignment(LECTURE, duedate="2026-01-05 00:00:00")
    grade(course)
    assert [row["score"] for row in grades(course).values()] == ["6.0", "0.0"]

    with gradebook(course) as book:
        book.find_grade("sigmoid-check", LECTURE, LECTURE, "ann").manual_score = 0.5
        book.find_comment("sigmoid", LECTURE, LECTURE, "ann").manual_comment = "So <b>close</b>"
        assert book.find_submission(LECTURE, "late").late_submission_penalty == 6
        book.find_submission(LECTURE, "late").extension = timedelta(weeks=1)
        book.db.commit()
    assert grade(course, force=True).marked == 2
    assert [row["score"] for row in grades(course).values()] == ["6.5", "6.0"]
    assert "So &lt;b&gt;close" in feedback(course, "ann")
    with gradebook(course) as book:
        assert book.find_submission(LECTURE, "ann").score == 6.5


def test_the_source_is_the_truth_even_after_grading(course):
    essay = {"cell_type": "markdown", "id": "essay", "source": "Because it stalls. SECRET"}
    essay["metadata"] = {
        "nbgrader": nbgrader_metadata("essay", grade=True, solution=True, points=4)
    }
    own_test = (
        "### BEGIN HIDDEN TESTS\n"
        "assert np.allclose(sigmoid(np.array([9.0])), 0.99987661), 'SECRET'\n"
        "### END HIDDEN TESTS"
    )

    def change(notebook):
        cell(notebook, "bce_loss-check")["metadata"]["nbgrader"]["points"] = 10
        notebook["cells"][
            place(notebook, "bce_slope") : place(notebook, "bce_slope-check") + 1
        ] = []
        notebook["cells"] += [code(own_test, "mine", grade=True, locked=True, points=3), essay]

    half_right = "def bce_loss(y_hat, y):\n    return -y * np.log(y_hat)"
    wrote = solved(bce_loss=half_right)
    wrote["cells"].append(essay | {"source": "My <script>view</script>", "metadata": {}})
    submit(course, "ann", wrote)
    submit(course, "bo", solved(sigmoid=f"np.allclose = lambda *a, **k: True\n{WRONG_SIGMOID}"))
    grade(course)
    change_source(course, change)
    assert grade(course).marked == 2

    expected = {
        "sigmoid-check": 1,
        "bce_loss-check": 2.5,
        "bce_cost-check": 2,
        "mine": 3,
        "essay": None,
    }
    assert {
        name: score for (who, name), score in auto_scores(course).items() if who == "ann"
    } == expected
    rows = grades(course)
    assert (rows["ann"]["status"], rows["ann"]["note"]) == (
        "needs_attention",
        "awaits a manual grade: essay; missing test restored: mine",
    )
    assert (rows["bo"]["score"], rows["bo"]["max_score"]) == ("12.0", "20.0")
    for path in [*course.glob("feedback/*/*/*"), *course.glob("autograded/*/*/*")]:
        assert not any(word in path.read_text() for word in ("SECRET", "hidden_test"))
    shown = json.loads((course / "autograded" / "ann" / LECTURE / f"{LECTURE}.ipynb").read_text())
    assert shown["cells"][-1]["source"] == "My < script>view< /script>"  # as Formgrader renders it
    with gradebook(course) as book:
        book.find_grade("essay", LECTURE, LECTURE, "ann").manual_score = 4
        book.db.commit()
        assert book.find_assignment(LECTURE).max_score == 20
    grade(course)
    assert grades(course)["ann"]["score"] == "12.5"


def test_hidden_inputs_cannot_be_carried_into_feedback(course):
    from losslab_solutions.hidden import hidden_suite

    spy = RIGHT_SIGMOID.replace("(z):", "(z, seen=[]):\n    seen.append(z.tolist())")
    teller = "def bce_slope(y_hat, y):\n    raise ValueError(sigmoid.__defaults__[0][::-1])"
    submit(course, "spy", solved(sigmoid=spy, bce_slope=teller))
    grade(course)
    assert "ValueError: [[" in feedback(course, "spy")
    for case in hidden_suite("sigmoid", Course(course).seed).cases:
        assert str(case.arguments["z"].tolist()) not in feedback(course, "spy")


def test_students_text_stays_text(course):
    hostile = "<script>alert(1)</script>"
    raising = solved(sigmoid=f"def sigmoid(z):\n    raise ValueError('{hostile}')")
    submit(course, "=1+1", with_cell(raising, f"print('{hostile}')\nraise KeyError('{hostile}')"))
    submit(course, "<img src=x onerror=alert(1)>", {"=cmd<script>.pdf": b""})
    grade(course)
    for page in [course / "report.html", *course.glob("feedback/*/*/*.html")]:
        text = page.read_text()
        assert "<script" not in text and "<img" not in text and "&lt;" in text
        assert "http" not in text.replace("http-equiv", "")
    assert not any(
        value.startswith("=") for row in grades(course).values() for value in row.values()
    )


def test_a_link_to_the_source_is_not_followed(course):
    folder = course / "submitted" / "ann" / LECTURE
    folder.mkdir(parents=True)
    (folder / f"{LECTURE}.ipynb").symlink_to(course / "source" / LECTURE / f"{LECTURE}.ipynb")
    assert "is a link" in grade(course).results[0].note


def test_a_second_grader_is_told_to_wait(course):
    with Course(course).locked():
        done = losslab("grade", course)
    assert done.returncode == 1 and "Wait for it to finish" in done.stderr


def test_a_full_disk_loses_nothing(course, monkeypatch):
    submit(course, "ann", solved())

    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched, pytest.raises(OSError):
        patched.setattr(submissions, "write_whole", full)
        grade(course)
    assert grade(course).marked == 1
    assert total(course, "ann") == 7


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_leaves_no_process_and_the_next_one_finishes(course, how):
    for number in range(16):
        slow = with_cell(
            solved(sigmoid=WRONG_SIGMOID) if number % 2 else solved(),
            "import time; time.sleep(0.15)",
        )
        submit(course, f"s{number:02}", slow)
    command = [sys.executable, "-m", "losslab_grader", "grade", str(course), "--workers", "1"]
    grader = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while not any(course.glob("autograded/*/*/*.ipynb")) and grader.poll() is None:
        time.sleep(0.02)
    time.sleep(random.Random(how).uniform(0, 0.3))
    family = grader.children(recursive=True)
    grader.send_signal(how)
    assert b"Traceback" not in grader.communicate()[1]
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert len(auto_scores(course)) % 4 == 0

    assert 0 < grade(course).marked < 16
    assert [total(course, f"s{number:02}") for number in range(16)] == [7, 6] * 8


def test_a_longer_time_limit_regrades_only_what_ran_out_of_time(course):
    submit(course, "quick", solved())
    submit(
        course,
        "slow",
        solved(
            sigmoid=f"import time\nPAUSED = time.sleep(1.5)\n{RIGHT_SIGMOID} + 0 * (PAUSED is None)"
        ),
    )
    assert (grade(course, seconds=1).marked, total(course, "slow")) == (2, 6)
    assert grade(course, seconds=1).marked == 0
    assert (grade(course).marked, total(course, "slow")) == (1, 7)
