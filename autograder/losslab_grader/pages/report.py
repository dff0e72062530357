"""The class report: who needs attention, how the class did, and what to teach again."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from losslab.checking.suite import visible_suite
from losslab.checking.verdict import Verdict
from losslab_grader.pages.rendering import render
from losslab_grader.results import Graded, Result

BANDS = 10
MOST_GROUPS = 12


@dataclass(frozen=True)
class Student:
    name: str
    result: Result
    link: str


@dataclass(frozen=True)
class Group:
    """Students who made one mistake, or whose answers behave alike, with one of those answers."""

    title: str
    exercises: list[str]
    students: list[Student]
    verdict: Verdict
    work: str


@dataclass(frozen=True)
class Rate:
    title: str
    full: int
    some: int
    untried: int
    out_of: int


@dataclass(frozen=True)
class Section:
    assignment: str
    students: list[Student]
    median: float | None
    bands: list[int]
    rates: list[Rate]
    mistakes: list[Group]
    unnamed: list[Group]


def report_page(course: str, sections: Sequence[Section]) -> str:
    return render("report.html", course=course, sections=sections[::-1], most=MOST_GROUPS)


def summarise(assignment: str, graded: Sequence[Graded], root: Path) -> Section:
    students = [
        Student(
            each.name,
            each.result,
            quote(os.fsencode(Path(os.path.relpath(each.result.feedback, root)).as_posix())),
        )
        for each in graded
    ]
    scored = [each.result for each in graded if each.result.score is not None]
    bands = [0] * BANDS
    for result in scored:
        bands[min(BANDS - 1, int(BANDS * (result.score or 0) / (result.max_score or 1)))] += 1
    median = statistics.median(result.score or 0 for result in scored) if scored else None
    return Section(assignment, students, median, bands, _rates(graded), *_groups(graded, students))


def _rates(graded: Sequence[Graded]) -> list[Rate]:
    outcomes = defaultdict(list)
    for each in graded:
        for item in () if each.record.problem else each.record.items:
            if (score := each.standing.scores[item.id]) is not None:
                untried = item.verdict and item.verdict.status == "not attempted"
                kind = (
                    "full"
                    if score >= item.points
                    else "some"
                    if score
                    else "untried"
                    if untried
                    else ""
                )
                outcomes[item.title].append(kind)
    return [
        Rate(title, kinds.count("full"), kinds.count("some"), kinds.count("untried"), len(kinds))
        for title, kinds in outcomes.items()
    ]


def _groups(
    graded: Sequence[Graded], students: Sequence[Student]
) -> tuple[list[Group], list[Group]]:
    named: dict[str, Group] = {}
    unnamed: dict[str, Group] = {}
    for each, student in zip(graded, students, strict=True):
        for item in each.record.items:
            verdict = item.verdict
            if not verdict or verdict.status != "wrong":
                continue
            # Two slips at once count once each. Where either of two would fit, neither is claimed.
            ids = (
                verdict.readings[0]
                if len(verdict.readings) == 1
                else filter(None, [verdict.mistake])
            )
            homes = [(named, mistake, mistake, _about(verdict, mistake)) for mistake in ids]
            behaviour = f"{verdict.name} {verdict.behaviour or verdict.findings}"
            for groups, key, title, shown in homes or [(unnamed, behaviour, verdict.name, verdict)]:
                group = groups.setdefault(key, Group(title, [], [], shown, item.work))
                if (
                    verdict.mistake == title != group.verdict.mistake
                ):  # an example with this slip alone
                    group = groups[key] = replace(group, verdict=shown, work=item.work)
                if verdict.name not in group.exercises:
                    group.exercises.append(verdict.name)
                if not group.students or group.students[-1] is not student:
                    group.students.append(student)
    return _commonest(named), _commonest(unnamed)


def _about(verdict: Verdict, mistake: str) -> Verdict:
    known = visible_suite(verdict.name).mistakes.get(mistake)
    return replace(verdict, findings=(known.message,), section=known.section) if known else verdict


def _commonest(groups: dict[str, Group]) -> list[Group]:
    return sorted(groups.values(), key=lambda group: (-len(group.students), group.title))
