"""How backscatter falls off with the beam's angle, and the CSV that holds it."""

import csv
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..errors import SettingError
from ..text.encoding import decoded
from .attachments import Attachment

FORMAT_VERSION = 1
COLUMNS = ("abs_angle_deg_center", "mean_bs_db", "n", "db_relative_to_nadir")
_MOST_ROWS = 2000
_VERSION = re.compile(r"ROS Surface angular response\W+format (\d{1,6})")
_COMMENT = re.compile(r'[ \t"]*(#(?!N/A\b|[A-Z/0]+[!?])|sep=)')  # not a spreadsheet's error
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


class Bin(NamedTuple):
    angle_deg: float  # of its centre
    mean_db: float
    soundings: int
    relative_db: float


Curve = tuple[Bin, ...]


def curve_text(curve: Curve) -> str:
    rows = ("{:g},{:.3f},{},{:.3f}".format(*each) for each in curve)
    title = f"# ROS Surface angular response, format {FORMAT_VERSION}"
    return "\n".join([title, ",".join(COLUMNS), *rows, ""])


@lru_cache(maxsize=4)
def read_curve(file: Attachment | None) -> Curve:
    """Returns no bins for a missing or empty file. Raises SettingError for a bad row."""
    if file is None or file.problem:
        return ()
    bins: dict[float, Bin] = {}
    places: Sequence[int] = range(len(COLUMNS))
    width = len(COLUMNS)
    for number, line in enumerate(decoded(file.data).splitlines(), 1):
        try:
            if not (cells := _cells(line)):
                continue
            titles = [cell.replace(" ", "_") for cell in cells]
            if not bins and set(COLUMNS) <= set(titles):
                places, width = [titles.index(name) for name in COLUMNS], len(cells)
                continue
            if any(cells[width:]) or len(cells) <= max(places):
                raise ValueError(f"it must have the {len(COLUMNS)} columns {', '.join(COLUMNS)}")
            row = _bin([cells[place] for place in places])
            if row.angle_deg in bins:
                raise ValueError("an earlier row has the same angle")
            if len(bins) == _MOST_ROWS:
                raise ValueError(f"a curve has at most {_MOST_ROWS:,} rows")
            bins[row.angle_deg] = row
        except (ValueError, csv.Error) as error:
            where = f"Line {number} of the curve {file.name}, {line.strip()[:60]!r},"
            raise SettingError(f"{where} cannot be used: {error}.") from None
    return tuple(sorted(bins.values()))


def _cells(line: str) -> list[str]:
    """Splits a line in any spreadsheet's dialect. A comment or a blank line has no cells."""
    if _COMMENT.match(line):
        if (version := _VERSION.search(line)) and int(version[1]) > FORMAT_VERSION:
            raise ValueError("a later release of ROS Surface wrote it")
        return []
    separator = next((each for each in ";\t" if each in line.strip()), ",")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=False), [])
    cells = [cell.strip().lower().replace("−", "-") for cell in cells]
    return cells if any(cells) else []


def _bin(cells: list[str]) -> Bin:
    numbers = []
    for name, cell in zip(COLUMNS, cells, strict=True):
        # A count may group its thousands with a comma, which in a level is a decimal mark.
        text = cell.replace(",", "" if name == "n" else ".")
        if not (_NUMBER.fullmatch(text) and abs(float(text)) < 1e15):
            raise ValueError(f"its {name} is not a number")
        numbers.append(float(text))
    angle_deg, mean_db, soundings, relative_db = numbers
    if not 0 <= angle_deg <= 180:
        raise ValueError("its angle is not from 0 to 180°")
    if soundings < 0 or soundings != math.floor(soundings):
        raise ValueError("its n is not a count")
    return Bin(angle_deg, mean_db, int(soundings), relative_db)
