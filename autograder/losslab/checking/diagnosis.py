"""What is wrong with an answer, as far as the evidence goes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnosis:
    findings: tuple[str, ...] = ()
    readings: tuple[tuple[str, ...], ...] = ()
    section: str = ""

    def __bool__(self) -> bool:
        return bool(self.findings)

    def __add__(self, other: "Diagnosis") -> "Diagnosis":
        """Both hold at once."""
        readings = tuple(
            mine + theirs
            for mine in self.readings or ((),)
            for theirs in other.readings or ((),)
            if mine + theirs
        )
        return Diagnosis(self.findings + other.findings, readings, self.section or other.section)


def named(mistake: str, *findings: str) -> Diagnosis:
    return Diagnosis(findings, ((mistake,),))


def observed(*findings: str) -> Diagnosis:
    """Facts about the results that stop short of naming a cause."""
    return Diagnosis(tuple(finding for finding in findings if finding))
