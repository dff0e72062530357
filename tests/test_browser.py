import pytest

from browsing import TOKEN, chromium, jupyterlab, run_cell
from submitting import (
    LECTURE,
    RIGHT_SIGMOID,
    WRONG_SIGMOID,
    grade,
    solved,
    submit,
    total,
    with_cell,
)


def test_a_student_fixes_an_answer_and_moves_a_slider(tmp_path):
    with chromium() as page, jupyterlab(tmp_path / "lectures", tmp_path / "settings") as address:
        from playwright.sync_api import expect

        expect.set_options(timeout=90_000)
        page.goto(f"{address}/?token={TOKEN}")
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        assert LECTURE in page.url

        def cell(text):
            found = page.locator(".jp-CodeCell", has_text=text).first
            found.scroll_into_view_if_needed()
            return found

        run_cell(page, cell("losslab.typeset()"))
        for answer, says in (
            (WRONG_SIGMOID, "Your sigmoid is mirrored"),
            (RIGHT_SIGMOID, "passed"),
        ):
            run_cell(page, cell("def sigmoid(z)"), answer)
            run_cell(page, cell('check("sigmoid")'))
            expect(page.locator(".losslab-card").first).to_contain_text(says)

        explorable = cell("move_the_boundary")
        run_cell(page, explorable)
        handle = explorable.locator(".noUi-handle").first
        handle.wait_for()
        before = explorable.locator("img").get_attribute("src")
        assert "tumours" in explorable.locator("img").get_attribute("alt")
        handle.press("ArrowRight")
        expect(explorable.locator("img")).not_to_have_attribute("src", before)
        expect(page.locator(".jp-Notebook mjx-merror")).to_have_count(0)


@pytest.mark.usefixtures("launcher")
def test_formgrader_opens_what_was_graded_and_its_button_is_confined(course, tmp_path):
    submit(course, "ann", solved(sigmoid=WRONG_SIGMOID))
    grade(course)
    submit(
        course,
        "bo",
        {"mine (2).ipynb": with_cell(solved(), f"open({str(tmp_path / 'out')!r}, 'w')")},
    )
    with chromium() as page, jupyterlab(course, tmp_path / "settings") as address:
        page.goto(f"{address}/lab?token={TOKEN}")  # Formgrader needs the cookies that this sets
        page.goto(f"{address}/formgrader/gradebook/{LECTURE}/{LECTURE}")
        page.get_by_text("Submission #1").click()
        page.get_by_text("Your sigmoid is mirrored").wait_for()

        page.goto(f"{address}/formgrader/manage_submissions/{LECTURE}")
        page.locator("tr", has_text="bo").locator(".autograde a").click()
        page.get_by_text("Successfully autograded").wait_for()
    assert total(course, "bo") == 7
    assert not (tmp_path / "out").exists()
