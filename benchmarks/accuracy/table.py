"""A row of the accuracy table."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    manual: str
    target: str
    ours: str
    met: bool | None  # None for a row with no target
    errors: tuple[float, ...] = ()  # what a row measured, if its target is out of reach


Rows = Iterator[Row]


def note(name: str, ours: str, manual: str = "") -> Row:
    """A row with no target, which explains the row before it."""
    return Row(f"… {name}", manual, "", ours, None)


def cm(metres: float) -> str:
    return f"{100 * metres:.1f} cm"


def percent(share: float) -> str:
    return f"{100 * share:.1f} %"
