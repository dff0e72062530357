"""Kill the grader at 20 random moments, run it again, and compare with one clean run."""

import random
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from measuring import LOSSLAB, empty_course, gradebook_rows, timed, with_class

CLASS, KILLS, CELLS = 60, 20, 7


def outcome(course: Path) -> tuple:
    pages = {
        path.relative_to(course): path.read_bytes() for path in course.glob("feedback/*/*/*.html")
    }
    return gradebook_rows(course), (course / "grades.csv").read_bytes(), pages


def main(folder: Path) -> None:
    empty, chance = empty_course(folder), random.Random(0)
    clean = with_class(empty, "clean", CLASS)
    timed([*LOSSLAB, "grade", "."], clean)
    same, survivors, recorded = 0, 0, []
    for number in range(KILLS):
        course = with_class(empty, f"killed{number}", CLASS)
        grader = psutil.Popen([*LOSSLAB, "grade", course], stdout=subprocess.DEVNULL)
        # A moment picked by the clock alone would often fall before or after the work.
        pages = chance.randrange(CLASS - 25) if number % 4 else 0
        while len(list(course.glob("feedback/*"))) < pages:
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.4) ** 2 if pages else chance.uniform(2, 4.5))
        assert grader.poll() is None, "it finished before it could be killed"
        family = grader.children(recursive=True)
        grader.kill()
        grader.wait()
        alive = psutil.wait_procs(family, timeout=5)[1]
        survivors += sum(each.status() != psutil.STATUS_ZOMBIE for each in alive)
        recorded.append(len(gradebook_rows(course)) / CELLS)
        timed([*LOSSLAB, "grade", "."], course)
        same += outcome(course) == outcome(clean)
    print(f"in the gradebook at each kill: {', '.join(f'{n:g}' for n in sorted(recorded))}")
    print(f"{same} of {KILLS} ended as the clean run did; {survivors} processes were left behind")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
