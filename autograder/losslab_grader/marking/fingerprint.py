"""A digest of everything that a submission's result depends on."""

import hashlib
from functools import cache
from pathlib import Path

import losslab
import losslab_solutions
from losslab_grader.marking.assignment import Assignment
from losslab_grader.marking.choosing import submitted_files
from losslab_grader.marking.notebook_file import MAX_BYTES


@cache
def _checks() -> bytes:
    grader = Path(__file__).parents[1]
    packages = (Path(losslab.__file__).parent, Path(losslab_solutions.__file__).parent)
    digest = hashlib.sha256()
    for folder in (*packages, grader / "marking", grader / "sandbox"):
        for path in sorted(folder.rglob("*")):
            if path.suffix in (".py", ".json"):
                digest.update(path.read_bytes())
    return digest.digest()


def of_assignment(assignment: Assignment, *settings: object) -> bytes:
    return hashlib.sha256(_checks() + repr((assignment, settings)).encode()).digest()


def of_submission(folder: Path, assignment_digest: bytes) -> str:
    digest = hashlib.sha256(assignment_digest)
    try:
        for path in submitted_files(folder):
            size = path.lstat().st_size
            digest.update(ascii((path.relative_to(folder).as_posix(), size)).encode())
            if size <= MAX_BYTES and not path.is_symlink():
                digest.update(path.read_bytes())
    except OSError:
        return ""
    return digest.hexdigest()
