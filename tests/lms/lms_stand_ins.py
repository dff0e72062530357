"""A stand-in for the grader: a "notebook" is JSON that states its lecture and its score."""

import json
from pathlib import Path

from lms_samples import SAMPLES, zip_bytes

from losslab_grader.lms.intake import take_in
from losslab_grader.results import Result

ONE, TWO = "01_logistic_cost", "02_regularised_logistic"


def notebook(score, lecture=ONE):
    return json.dumps({"lecture": lecture, "score": score}).encode()


RIGHT, WRONG, BROKEN = notebook(8), notebook(3), notebook(8)[:20]


def recognise(content):
    try:
        return json.loads(content)["lecture"]
    except ValueError:
        return None


def take_in_zip(course, files, assignment=None, day=24):
    download = course.parent / "download.zip"
    download.write_bytes(files if isinstance(files, bytes) else zip_bytes(files, day))
    return take_in(course, download, recognise, assignment)


def take_in_sample(course, system):
    return [take_in_zip(course, content) for content in SAMPLES[system].zips(RIGHT, WRONG, BROKEN)]


def grade(course):
    """Results out of 8, each with a feedback page that names its student."""
    results = []
    for folder in sorted(course.glob("submitted/*/*")):
        student, lecture = folder.parent.name, folder.name
        contents = {path.read_bytes() for path in folder.glob("*.ipynb")}
        scores = [json.loads(one)["score"] for one in contents if recognise(one) == lecture]
        page = course / "feedback" / student / f"{lecture}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_bytes(student.encode())
        if len(scores) == 1:
            results.append(Result(student, lecture, scores[0], 8, "graded", "", page))
        else:
            results.append(Result(student, lecture, None, 8, "needs_attention", "no work", page))
    return results


def contents(folder: Path):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
