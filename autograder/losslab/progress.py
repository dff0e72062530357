"""A progress bar that is plain HTML, so that a saved notebook shows it finished."""

from collections.abc import Iterator
from html import escape

from IPython.display import HTML, DisplayHandle


def progress(count: int, label: str = "") -> Iterator[int]:
    """`range(count)`, with a bar."""

    def bar(done: int) -> HTML:
        return HTML(
            f'<progress value="{done}" max="{count}"></progress> {done}/{count} {escape(label)}'
        )

    output = DisplayHandle()
    output.display(bar(0))
    for done in range(1, count + 1):
        yield done - 1
        if done == count or done % max(1, count // 25) == 0:
            output.update(bar(done))
