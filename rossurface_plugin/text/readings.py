"""An instrument's readings: a few columns, under whatever it likes to say first."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..kernel import Floats
from .lines import COMMENT, SEPARATORS, cells_of
from .numbers import decimal_mark, numbers, units_in
from .titles import unit_of

_PROBES = 200


@dataclass(frozen=True)
class Readings:
    above: list[str]  # the lines before the first row, without their comment marks
    titles: list[str]  # one a column, and empty where there is no header
    columns: list[list[str]]
    misshapen: int  # rows that were left out for their number of cells

    def probe(self, at: int) -> list[str]:
        cells = [cell for cell in self.columns[at] if cell]
        return cells[:: 1 + len(cells) // _PROBES]

    def numbers(self, at: int, or_mark: str = ".") -> Floats:
        """NaN for a cell that holds none. `or_mark` is the decimal mark where no cell tells."""
        mark = decimal_mark(self.probe(at))
        others = (cell for other in range(len(self.columns)) for cell in self.probe(other))
        return numbers(self.columns[at], mark or decimal_mark(others) or or_mark)

    def note(self, key: str) -> str:
        """What follows such a key and a colon, above the rows."""
        found = (re.match(rf"(?i)[\w ]*\b(?:{key})\b\s*[:=,;\t]\s*(.+)", n) for n in self.above)
        return next((each[1].strip(' ,;\t"') for each in found if each), "")

    def units(self, at: int) -> set[str]:
        """Of length: in a column's title or behind its values, or else above the rows."""
        own = units_in(self.probe(at)) | set(filter(None, [unit_of(self.titles[at])]))
        return own or set(filter(None, [unit_of(self.note("units?"))]))


def readings_of(lines: Sequence[str], is_row: Callable[[list[str]], bool]) -> Readings | None:
    """None if no way to split the lines gives such rows."""
    plain = [line for line in lines if not COMMENT.match(line)]
    probes = plain[:: 1 + len(plain) // _PROBES]
    found = {
        separator: [row for line in probes if is_row(row := cells_of(line, separator))]
        for separator in SEPARATORS
    }
    separator = max(found, key=lambda each: len(found[each]))
    if not found[separator]:
        return None
    width = Counter(map(len, found[separator])).most_common(1)[0][0]
    first = next(
        at
        for at, line in enumerate(lines)
        if not COMMENT.match(line) and len(row := cells_of(line, separator)) == width
        if is_row(row)
    )
    rows = [cells_of(line, separator) for line in lines[first:] if not COMMENT.match(line)]
    whole = [row[:width] for row in rows if len(row) >= width and not any(row[width:])]
    above = [COMMENT.sub("", line) for line in lines[:first]]
    columns = [list(column) for column in zip(*whole, strict=True)]
    return Readings(above, _titles(above, separator, width), columns, len(rows) - len(whole))


def _titles(above: list[str], separator: str, width: int) -> list[str]:
    """The last line of words that is as wide as the rows. Their units may have a line below."""
    rows = (cells_of(line, separator) for line in above)
    worded = [
        (row + [""] * width)[:width]
        for row in rows
        if len(row) >= width - (separator != " " and width > 2) and not any(row[width:])
        if not any(re.match(r"[-+]?\d", cell) or cell.endswith(":") for cell in row)
    ]
    if len(worded) > 1 and any(unit_of(cell) and len(cell) < 9 for cell in worded[-1]):
        return [f"{title} ({unit})" for title, unit in zip(*worded[-2:], strict=True)]
    return worded[-1] if worded else [""] * width
