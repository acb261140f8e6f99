"""One line of the doctor's report."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum


class Severity(Enum):
    GOOD = "ok"
    DOUBT = "warning"  # a survey would run, with a worse result
    FAULT = "fault"  # a survey would make no surface


@dataclass(frozen=True)
class Check:
    subject: str
    grade: Severity
    text: str  # what was found, and its remedy


def verdict(checks: Sequence[Check]) -> str:
    grades = {check.grade for check in checks}
    if Severity.FAULT in grades:
        return "Not ready. Fix the faults, starting at the top."
    return "Ready to survey" + (", but read the warnings." if Severity.DOUBT in grades else ".")
