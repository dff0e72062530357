"""A zip that a student can unpack and work in, with nothing of losslab installed."""

import json
from pathlib import Path

import losslab
from losslab_grader.marking.rebuilding import HANDOUT_MARK
from losslab_grader.zips import files_under, zip_bytes

FIRST_CELL = f"""\
{HANDOUT_MARK}
try:
    import losslab
except ModuleNotFoundError as error:
    if error.name != "losslab":
        raise
    raise ModuleNotFoundError(
        "This notebook needs the losslab folder from {{name}}.zip beside it. Unzip all of that "
        "file and put this notebook in its folder. On Colab, upload the zip and run: !unzip -qo "
        "{{name}}.zip && cp -r {{name}}/losslab ."
    ) from None"""


def handout(release: Path) -> bytes:
    name = release.name
    files = files_under(release, name) | files_under(
        Path(losslab.__file__).parent, f"{name}/losslab"
    )
    for path in release.glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        first: dict[str, object] = {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {"jupyter": {"source_hidden": True}},
            "outputs": [],
            "source": FIRST_CELL.format(name=name),
        }
        notebook["cells"].insert(
            0, first | ({"id": "handout"} if notebook["nbformat_minor"] >= 5 else {})
        )
        files[f"{name}/{path.name}"] = json.dumps(notebook, indent=1).encode()
    return zip_bytes(files)
