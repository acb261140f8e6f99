"""Reads casts: Kongsberg .asvp, CARIS .svp, HYPACK .vel, or a table such as a CastAway's."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from ..errors import InputError
from ..kernel import Floats
from ..settings import Settings
from ..settings.attachments import Attachment
from ..text.encoding import decoded
from ..text.numbers import METRES_IN, is_number, numbers
from ..text.table import TextTable, find_table, lines_of
from .cast import Cast

_SLOWEST_M_S, _FASTEST_M_S, _DEEPEST_M = 1350.0, 1800.0, 12_000.0
_SECTION = re.compile(r"\W*Section\b")
_SPEED = re.compile(r"(?i)sound|speed|veloc|celer|schall|\bsvp?\b|\bsos\b")
_DEPTH = re.compile(r"(?i)depth|tiefe|profond|profund|diepte")
_PRESSURE = re.compile(r"(?i)pres.*(dbar|decibar)")
_TIMES = {
    r"Section\W+(\d{4}-\d{3})\W+(\d\d:\d\d)": "%Y-%j %H:%M",
    r"SoundVelocity\W+\S+\W+\d+\W+(\d{8})(\d{4})": "%Y%m%d %H%M",
    r"FTP NEW.* (\d\d?:\d\d) (\d\d?/\d\d?/\d{4})": "%H:%M %m/%d/%Y",
    r"Cast time \(UTC\)\W+(\d{4}-\d\d-\d\d) (\d\d:\d\d)": "%Y-%m-%d %H:%M",
}


@dataclass(frozen=True)
class Casts:
    name: str  # empty for one typed speed
    casts: list[Cast]
    remarks: list[str]

    def nearest(self, time_s: float) -> Cast:
        if len(self.casts) == 1:
            return self.casts[0]
        return min(self.casts, key=lambda cast: abs(cast.time_s - time_s))


def casts_of(settings: Settings) -> Casts | None:
    if isinstance(speed := settings.sound_speed, Attachment):
        return read_casts(speed)
    return None if speed is None else Casts("", [Cast(np.zeros(1), np.array([speed]))], [])


@lru_cache(maxsize=4)
def read_casts(file: Attachment) -> Casts:
    lines, name, remarks = lines_of(decoded(file.data)), file.name, list[str]()
    starts = [at for at, line in enumerate(lines) if _SECTION.match(line)] or [0]
    sections = zip(starts, [*starts[1:], len(lines)], strict=True)
    casts = [_cast(name, lines[start:end], remarks) for start, end in sections]
    if len(casts) > 1 and any(math.isnan(cast.time_s) for cast in casts):
        raise InputError(f"{name} has several casts, and not all have a time to choose one by.")
    return Casts(name, casts, list(dict.fromkeys(remarks)))


def _is_speed(values: Floats) -> Floats:
    """Returns 1 for each value that is a speed of sound in metres or feet a second, or else 0."""
    metres = np.where(values > 2 * _FASTEST_M_S, values * METRES_IN["ft"], values)
    return ((metres >= _SLOWEST_M_S) & (metres <= _FASTEST_M_S)).astype(float)


def _is_sample(row: list[str]) -> bool:
    cells = list(filter(is_number, row))
    return 2 * len(cells) >= len(list(filter(None, row))) >= len(cells) >= 2 and any(
        _is_speed(numbers(cells, mark)).any() for mark in ".,"
    )


def _cast(name: str, lines: list[str], remarks: list[str]) -> Cast:
    time_s = _time_s(lines[:50])
    without_headings = [
        line for line in lines if not re.match(r"\W*(Section|FTP NEW|SoundVelocity )", line)
    ]
    if (table := find_table(without_headings, _is_sample)) is None:
        raise InputError(
            f"{name} is no cast. It has no rows of a depth and a sound speed between "
            f"{_SLOWEST_M_S:.0f} and {_FASTEST_M_S:.0f} m/s."
        )
    table = table.without_misshapen_rows()
    depths, speeds = _depths_and_speeds(name, table, remarks)
    is_good = (speeds >= _SLOWEST_M_S) & (speeds <= _FASTEST_M_S) & (np.abs(depths) <= _DEEPEST_M)
    if not is_good.any():
        raise InputError(f"{name} has no row with both a depth and a speed of sound in water.")
    if skipped := table.misshapen + int(np.sum(~is_good)):
        remarks.append(f"Rows of {name} with no depth or no speed were skipped: {skipped:,}.")
    depths, speeds, count = depths[is_good], speeds[is_good], int(is_good.sum())
    if np.median(depths) < 0:
        depths = -depths
        remarks.append(f"The negative depths of {name} were taken for below the water.")
    if 0 < (bottom := int(np.argmax(depths))) < count - 1 and np.ptp(depths[bottom:]) > 0:
        is_down_and_up = depths[0] < depths[bottom] / 2 > depths[-1]
        if is_down_and_up:  # on the way up, the probe is in its own wake
            depths, speeds = depths[: bottom + 1], speeds[: bottom + 1]
            remarks.append(f"Only the way down of {name} was used.")
    depths, which = np.unique(depths.round(3), return_inverse=True)
    return Cast(depths, np.bincount(which, speeds) / np.bincount(which), time_s, count)


def _depths_and_speeds(name: str, table: TextTable, remarks: list[str]) -> tuple[Floats, Floats]:
    columns = {at: table.numbers(at) for at in range(table.width)}
    columns = {at: values for at, values in columns.items() if np.isfinite(values).mean() > 0.5}

    def named(words: re.Pattern[str]) -> list[int]:
        return [at for at in columns if words.search(table.titles[at].replace("_", " "))]

    speed_columns = [at for at in named(_SPEED) or columns if _is_speed(columns[at]).mean() > 0.5]
    others = [at for at in columns if at not in speed_columns[-1:]]
    depth_columns = named(_DEPTH) or named(_PRESSURE)
    if (
        not depth_columns
        and len(others) == 1
        and not re.search("(?i)temp|time|pres", "".join(table.titles))
    ):
        depth_columns = others
    if not (depth_columns and speed_columns) or (
        len(speed_columns) > 1 and len(columns) > 2 and not named(_SPEED)
    ):
        raise InputError(
            f"It is not clear which columns of {name} are the depth and the speed of sound. Give "
            "them the titles depth and sound speed, or remove the others."
        )
    speeds, units = columns[speed_columns[-1]], table.units(depth_columns[0])
    if in_feet := np.nanmedian(speeds) > 2 * _FASTEST_M_S:
        speeds = speeds * METRES_IN["ft"]
    if depth_columns == named(_PRESSURE):
        remarks.append(f"{name} gives no depths, so a decibar was taken for a metre.")
    elif in_feet and not units:
        remarks.append(
            f"The speeds of {name} are in feet a second, so its depths were taken for feet."
        )
        units = {"ft"}
    return columns[depth_columns[0]] * METRES_IN[min(units, default="m")], speeds


def _time_s(lines: list[str]) -> float:
    for pattern, form in _TIMES.items():
        if found := re.search(pattern, "\n".join(lines)):
            with suppress(ValueError):
                time = datetime.strptime(" ".join(found.groups()), form)
                return time.replace(tzinfo=UTC).timestamp()
    return math.nan
