"""Numbers in a gradebook, which may use a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

_NUMBER = re.compile(r"[+-]?([0-9]+|[0-9]{1,3}([.,][0-9]{3})+)([.,][0-9]+)?([eE][+-]?[0-9]{1,2})?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,][0-9]{3})+")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark of the first number that shows it beyond doubt."""
    for text in texts:
        marks: list[str] = re.findall(r"[.,]", text)
        if marks and is_number(text) and not _COULD_BE_THOUSANDS.fullmatch(text):
            return marks[-1]
    return None


def read_number(text: str, file_mark: str | None) -> float | None:
    """None if it is no number, or one like 1,000 in a file that shows no decimal mark."""
    mark = decimal_mark([text]) or file_mark
    if not is_number(text) or (mark is None and _COULD_BE_THOUSANDS.fullmatch(text)):
        return None
    digits = text.replace("." if mark == "," else ",", "").replace(",", ".")
    return float(digits) if digits.count(".") < 2 else None


def write_number(value: float, mark: str) -> str:
    """To two decimals, as the gradebooks show them, with a half rounded up."""
    rounded = Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    return f"{rounded.normalize():f}".replace(".", mark)
