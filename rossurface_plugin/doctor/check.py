"""One line of the doctor's report."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum


class Severity(Enum):
    GOOD = "ok"
    WARNING = "warning"  # a survey would run, with a worse result
    FAULT = "fault"  # a survey would make no surface


@dataclass(frozen=True)
class Check:
    subject: str
    severity: Severity
    text: str  # what was found, and its remedy


def conclusion(checks: Sequence[Check]) -> str:
    severities = {check.severity for check in checks}
    if Severity.FAULT in severities:
        return "Not ready. Fix the faults, starting at the top."
    return "Ready to survey" + (
        ", but read the warnings." if Severity.WARNING in severities else "."
    )
