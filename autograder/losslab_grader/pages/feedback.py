"""A student's feedback page."""

from losslab_grader.pages.rendering import render
from losslab_grader.results import Graded


def feedback_page(graded: Graded) -> str:
    return render("feedback.html", **vars(graded))
