"""From a file's bytes to rows of cells, under their titles."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from ...text.lines import COMMENT, SEPARATORS, cells_of, lines_of
from ...text.numbers import is_number
from ...text.titles import names_a_position

_PROBES, _MOST_TITLE_ROWS = 300, 200
NOT_KNOWN = "is neither a ROS bag, a MAVLink or DataFlash log, nor a table of soundings"


@dataclass(frozen=True)
class TextTable:
    titles: list[str]  # none where there is no header
    rows: list[list[str]]
    width: int
    is_spaced: bool  # an empty cell then shifts the rest of its row
    title_rows: int  # that are no comments
    notes: dict[str, str]  # comments above it of the form `# key: value`

    @property
    def is_ours(self) -> bool:
        return any(key.startswith("rossurface_") for key in self.notes)

    def column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.rows]

    def probe(self, index: int) -> list[str]:
        """Some of a column's cells that are not empty, from all along it."""
        cells = [cell for cell in self.column(index) if cell]
        return cells[:: 1 + len(cells) // _PROBES]

    def is_whole(self, row: list[str], last_used: int) -> bool:
        """The last cell of a short row may have been cut short too."""
        if len(row) >= self.width:
            return not any(row[self.width :])
        return not self.is_spaced and last_used < len(row) - 1


def read_sheet(path: Path, data: bytes) -> TextTable:
    lines = lines_of(data)
    probes = [line for line in lines[:: 1 + len(lines) // _PROBES] if not COMMENT.match(line)]
    found = {each: _numeric_rows(probes, each) for each in SEPARATORS}
    separator = max(found, key=lambda each: len(found[each]))
    if not found[separator]:
        raise InputError(f"{path} {NOT_KNOWN}: it has no row of three numbers.")
    width = Counter(map(len, found[separator])).most_common(1)[0][0]
    titles, start = _header(lines[:_MOST_TITLE_ROWS], separator, width)
    if titles and separator == " " and len(titles) != width:
        raise InputError(
            f"{path} has {len(titles)} titles over {width} columns: separate them with commas or "
            "tabs, or remove the header."
        )
    while titles and not titles[-1] and len(titles) > width:
        titles.pop()
    rows = [cells_of(line, separator) for line in lines[start:] if not COMMENT.match(line)]
    _check_later_headers(path, titles, rows)
    above = lines[: start - bool(titles)]
    comments = [COMMENT.sub("", line).partition(":") for line in above if COMMENT.match(line)]
    notes = {key.strip().lower(): value.strip() for key, _, value in comments}
    width, is_spaced = len(titles) or width, separator == " "
    return TextTable(titles, rows, width, is_spaced, len(above) - len(comments), notes)


def _check_later_headers(path: Path, titles: list[str], rows: list[list[str]]) -> None:
    """Files that were joined end to end may differ in their columns or their units."""
    bare = [title.partition(" (")[0] for title in titles]  # where the units had their own row
    for row in rows:
        if not any(map(is_number, row)) and names_a_position(row):
            again = [cell.strip("\ufeff") for cell in row]
            if again[: len(titles)] not in (titles, bare) or not titles:
                raise InputError(
                    f"{path} has another header farther down ({', '.join(again)[:80]}): "
                    "give each table as a file of its own."
                )


def _numeric_rows(lines: list[str], separator: str) -> list[list[str]]:
    rows = (cells_of(line, separator) for line in lines)
    return [row for row in rows if sum(map(is_number, row)) >= 3]


def _header(lines: list[str], separator: str, width: int) -> tuple[list[str], int]:
    """The titles, and the line at which the rows start."""
    rows = [cells_of(COMMENT.sub("", line), separator) for line in lines]
    is_data = [
        len(row) >= width and sum(map(is_number, row)) >= 3 and not COMMENT.match(line)
        for row, line in zip(rows, lines, strict=True)
    ]
    first = is_data.index(True) if any(is_data) else len(rows)
    for at in reversed(range(first)):
        if names_a_position(rows[at]) and not any(map(is_number, rows[at])):
            titles, below = rows[at], rows[at + 1] if at + 1 < first else []
            if len(below) == len(titles) and not re.search(r"\d", "".join(below)):  # their units
                pairs = zip(titles, below, strict=True)
                return [title + f" ({unit})" * bool(unit) for title, unit in pairs], at + 2
            return titles, at + 1
    above = rows[first - 1] if first and not COMMENT.match(lines[first - 1]) else []
    is_header = len(above) == width and all(above[:3]) and not any(map(is_number, above))
    return above if is_header else [], first
