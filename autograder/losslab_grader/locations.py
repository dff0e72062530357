"""Where the lectures are: inside an installed wheel, or at the top of a checkout."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
_PACKAGED = Path(__file__).resolve().parent / "lectures"
LECTURES_FOLDER = _PACKAGED if _PACKAGED.is_dir() else CHECKOUT / "lectures"
