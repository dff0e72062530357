"""Finding the gradebook rows that each submission could belong to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from losslab_grader.lms.gradebook_file import GradebookFile, Person
from losslab_grader.lms.names import words
from losslab_grader.lms.receipts import BLACKBOARD, CANVAS, MOODLE, PLAIN, Receipt

_Lookup = Callable[[Iterable[str]], set[Person]]


def fitting_rows(
    book: GradebookFile, receipts: Mapping[str, Receipt | None]
) -> dict[str, set[Person]]:
    """For each student, every row that fits. Only a single row is a match."""
    by_lms_id = _index(book, lambda person: _id_keys(person.lms_id))
    by_id = _index(book, lambda person: _id_keys(*person.ids))
    by_mailbox = _index(book, lambda person: _id_keys(*(id.split("@")[0] for id in person.ids)))
    by_name = _index(book, lambda person: _name_keys(person.name))

    # A number from another system, or Brightspace's own, may equal a stranger's student number
    # by chance. It is believed alone only if the whole class bears it out.
    numbers = [r.lms_id for r in receipts.values() if r and r.lms_id and r.system != MOODLE]
    numbers_hold = 2 * sum(bool(by_id(_id_keys(number))) for number in numbers) > len(numbers)

    def fit(student: str, receipt: Receipt | None) -> set[Person]:
        if receipt is None or receipt.system == PLAIN:
            name = receipt.name if receipt else student
            keys = _id_keys(student, name)
            return by_id(keys) or by_mailbox(keys) or by_name(_name_keys(name))
        keys = _id_keys(receipt.lms_id)
        if receipt.system == book.system and book.system in (CANVAS, MOODLE, BLACKBOARD):
            return by_lms_id(keys)  # a namesake is not the student who has left the course
        named = by_name(_name_keys(receipt.name))
        numbered = set() if receipt.system == MOODLE else by_id(keys)
        return named & numbered or named or (numbered if numbers_hold else set())

    return {student: fit(student, receipt) for student, receipt in receipts.items()}


def _index(book: GradebookFile, keys_of: Callable[[Person], Iterable[str]]) -> _Lookup:
    people: dict[str, set[Person]] = defaultdict(set)
    for person in book.people:
        for key in keys_of(person):
            people[key].add(person)
    return lambda keys: {person for key in keys for person in people.get(key, ())}


def _id_keys(*ids: str) -> set[str]:
    # A spreadsheet drops leading zeros, and may add ".0".
    return {re.sub(r"^0*(\d+?)(?:[.,]00?)?$", r"\1", id.casefold()) for id in ids if id}


def _name_keys(name: str) -> set[str]:
    """The same for "José García López", "García López, José" and Canvas's "garcialopezjose"."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
