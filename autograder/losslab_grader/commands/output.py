"""Printing to the terminal. File names and students' words stay plain text."""

import re

from rich.console import Console

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str = "") -> None:
    console.print(
        re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text), style=style or None
    )
