"""Whose each file is in a download that holds one file, or one folder, for each student."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from losslab_grader.lms.archives import Entry, Refused, is_clutter
from losslab_grader.lms.layouts import Upload
from losslab_grader.lms.receipts import PLAIN, Receipt

# A loose roster.csv or helpers.py names no student.
_HANDED_IN = re.compile(
    r"(.+?)\.(ipynb(\.\w+)?|zip|pdf|html|docx|rar|7z|tar|tar\.gz|tgz)", re.IGNORECASE
)


def plain_uploads(
    download: Path, entries: Sequence[Entry], recognise: Callable[[bytes], str | None]
) -> list[Upload]:
    depth = 0
    visible = [entry for entry in entries if not is_clutter(entry.parts)]
    while _is_wrapper(download, visible, depth, recognise):
        depth += 1
    uploads = []
    for entry in entries:
        if is_clutter(entry.parts[: depth + 1]) or len(entry.parts) <= depth:
            continue
        top, *rest = entry.parts[depth:]
        if rest:
            uploads.append(Upload(entry, Receipt(PLAIN, "", top), tuple(rest)))
        elif match := _HANDED_IN.fullmatch(top):
            uploads.append(Upload(entry, Receipt(PLAIN, "", match[1]), (top,)))
    return uploads


def _is_wrapper(
    download: Path, entries: Sequence[Entry], depth: int, recognise: Callable[[bytes], str | None]
) -> bool:
    """Whether the only folder at this depth holds the class, and not one student's work."""
    paths = [entry.parts[depth:] for entry in entries]
    if len({path[0] for path in paths}) != 1 or any(len(path) == 1 for path in paths):
        return False
    # Zipping a folder puts its name around the contents.
    zipped_folder = download.is_file() and paths[0][0] == download.stem
    holders: dict[str, set[str]] = defaultdict(set)
    for entry, (_, child, *inside) in zip(entries, paths, strict=True):
        if not inside and download.is_dir():
            continue  # ann/draft.ipynb and ann/final.ipynb are both Ann's
        kind = _kind_of_work(entry, recognise)
        if kind is None or child.startswith(kind):
            continue  # named for the lecture, so not for a student
        holders[kind].add(child)
        if len(holders[kind]) > 1 or (zipped_folder and inside):
            return True
    return False


def _kind_of_work(entry: Entry, recognise: Callable[[bytes], str | None]) -> str | None:
    if entry.path.lower().endswith(".zip"):
        return ".zip"
    try:
        return recognise(entry.read()) if entry.path.lower().endswith(".ipynb") else None
    except Refused:
        return None
