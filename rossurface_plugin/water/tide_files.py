"""Reads a tide gauge's file, which has a time and a level in each row."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache

import numpy as np

from ..errors import InputError
from ..kernel import Floats
from ..settings import Settings
from ..settings.attachments import Attachment
from ..text.dates import CLOCK, DATE
from ..text.encoding import decoded
from ..text.numbers import METRES_IN, is_number, likelier_mark
from ..text.table import TextTable, find_table, lines_of
from ..text.times import period, unix_times
from ..text.titles import unit_of, zone_of
from ..text.zones import date_from, zone_from
from .tide import Tide
from .tide_times import AmbiguousTideError, noons, reading_times
from .tide_zones import ZONE_NAMES, stated_zone, summer_warnings
from .titles import bracketed, titles_that_name, units_in_sentences

_EPOCH = re.compile(r"[1-3]\d{9}(\d{3})?([.,]\d+)?")
# Titles of levels, from the best to the worst. A preliminary level fills a gap in verified ones.
_VERIFIED, _PRELIMINARY = re.compile("(?i)verified"), re.compile("(?i)preliminary")
_MEASURED = re.compile(
    r"(?i)level|height|tide|observ|measur|elev|stage|value|wasserstand|pegel|niveau|hauteur|livello"
)
_PREDICTED = re.compile("(?i)pred|forecast|astro")
_NO_LEVEL = re.compile(
    "(?i)sigma|error|resid|surge|flag|qual|temp|batt|volt|conduct|depth|dist|for verified"
)
_SERIAL_DAY = re.compile(r"[3-6]\d{4}([.,]\d+)?")  # a spreadsheet's, from 1982 to 2091
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_TITLES = re.compile(rf"{_MEASURED.pattern}|time|date|zeit")
# What else stands in the brackets of a level's title: its datum, its kind, or the gauge's number.
_NO_UNIT = re.compile(
    r"\b([A-Z]{2,}[A-Za-z]?\d*|\d+|(?i:above|below|relative|to|über|chart|local|gauge|ordnance"
    r"|datum|zero|mean|daily|sea|level|observed|measured|verified|preliminary|predicted|raw))\b"
)
_METRES_ABOVE = re.compile(r"(?i)\bm[ .]?(a[ohs][dl]|od|cd|nap|ngf|nh?n|taw|ü|\+)")
_AFTER_A_TIME = re.compile(rf"(?i:[ap]m|utc|gmt|z)|[-+]\d\d:\d\d|{ZONE_NAMES.pattern}")
_IN_METRES = "levels in metres, as no unit is given (--tide-unit)"
_HALF_A_DAY_S = 43_200.0
_LARGEST_SWING_M, _COARSE_S, _TIDAL_STEP_M = 20.0, 3700.0, 0.2
_FASTEST_M_S, _SMALL_STEP_M = 0.005, 0.5
_NO_VALUE = -99.9, -99.99, -99.999, -999, -999.9, -9999, -99999, -32767, 9999, 99999


def tide_of(settings: Settings) -> Tide | None:
    if settings.tide is None:
        return None
    return read_tide(settings.tide, settings.tide_date, settings.tide_zone, settings.tide_unit)


@lru_cache(maxsize=4)
def read_tide(file: Attachment, day: str | None, zone: str | None, unit: str) -> Tide:
    name, table = file.name, gauge_table(file)
    levels_m, assumed = gauge_levels(name, table, unit)
    first_day, typed_zone = date_from(day) if day else None, zone_from(zone) if zone else None
    clocks, reach_s = _columns_of(table, _is_time), 0.0
    at = max(clocks or _date_columns(name, table), key=lambda n: bool(zone_of(table.titles[n])))
    own_zone = stated_zone(table, table.titles[at], typed_zone)
    if clocks:
        times_s = _times(name, table, at, first_day, own_zone)
    else:  # with no zone, the day may begin half a day earlier or later
        times_s = noons(name, table.column(at), first_day, own_zone or UTC)
        reach_s = _HALF_A_DAY_S * (1 if own_zone else 2)
        assumed = "; ".join(filter(None, ["one level a day, which leaves out any tide", assumed]))
    is_good = np.isfinite(times_s + levels_m)
    order = np.argsort(times_s[is_good], kind="stable")
    times_s, levels_m = times_s[is_good][order], levels_m[is_good][order]
    is_again = np.append(False, np.diff(times_s) == 0)[: len(times_s)]
    if len(clashes := np.flatnonzero(is_again[1:] & (np.abs(np.diff(levels_m)) > 0.02))):
        when = period(*times_s[clashes[[0, -1]]])
        raise InputError(f"{name} gives two levels for one time, from {when}. Keep one gauge's.")
    times_s, levels_m = times_s[~is_again], levels_m[~is_again]
    if len(times_s) < (2 if clocks else 1):
        raise InputError(f"{name} has fewer than two readings with a time and a level.")
    remarks = [f"{name} was read with {assumed}."] if assumed else []
    if skipped := table.misshapen + int(np.sum(~is_good)):
        remarks.append(f"Rows of {name} with no time or no level were skipped: {skipped:,}.")
    datum = "".join(filter(str.isprintable, table.note("datum")))[:40]
    remarks += summer_warnings(name, own_zone, times_s) if clocks else []
    remarks += _warnings(name, times_s, levels_m) if clocks else []
    return Tide(name, times_s, levels_m, datum, remarks, reach_s, _IN_METRES not in assumed)


def gauge_table(file: Attachment) -> TextTable:
    lines, find_header = lines_of(decoded(file.data)), titles_that_name(_TITLES)
    tables = (find_table(lines, is_row, find_header) for is_row in (_is_reading, _is_days_level))
    table = max(filter(None, tables), key=_reading_count, default=None)
    table = table or _with_serial_days(lines)
    if table is None:
        raise InputError(f"{file.name} is no tide. It has no rows of a time and a level.")
    return table.without_misshapen_rows()


def _with_serial_days(lines: list[str]) -> TextTable | None:
    """Reads a first column of times that a spreadsheet has saved as numbers of days."""
    table = find_table(lines, lambda row: len(row) > 1 and bool(_SERIAL_DAY.fullmatch(row[0])))
    if not (table and re.search("(?i)time|date|zeit|datum", table.titles[0])):
        return None
    days = {c: float(c.replace(",", ".")) for c in table.column(0) if _SERIAL_DAY.fullmatch(c)}
    form = "%Y-%m-%d %H:%M:%S" if any(each % 1 for each in days.values()) else "%Y-%m-%d"
    texts = {
        cell: f"{_SPREADSHEET_EPOCH + timedelta(seconds=round(each * 86_400)):{form}}"
        for cell, each in days.items()
    }
    return replace(table, rows=[[texts.get(row[0], ""), *row[1:]] for row in table.rows if row])


def gauge_levels(name: str, table: TextTable, unit: str) -> tuple[Floats, str]:
    """Returns the levels in metres, with NaN for a missing one, and what had to be assumed."""
    first, *others = _level_columns(name, table)
    written, assumed = table.units(first), []
    named = bracketed(table.titles[first]), table.note("units?|einheit|unité")
    if not written and any(map(_METRES_ABOVE.search, (table.titles[first], *named))):
        written = {"m"}
    written = written or set(filter(None, [unit_of(named[1])]))
    if not (written or any(named)) and unit == "auto":
        written = units_in_sentences(table, _MEASURED)
        if len(written) == 1 and written != {"m"}:
            assumed.append(f"levels in {min(written)}, as its header seems to say (--tide-unit)")
    unit = written.pop() if len(written) == 1 else unit
    mark = likelier_mark(table.sample(first), unit)
    levels = table.numbers(first, mark)
    for other in others:
        levels = np.where(np.isfinite(levels), levels, table.numbers(other, mark))
    levels[np.isin(levels, _NO_VALUE) | ~np.isfinite(levels)] = np.nan
    for fits in (_is_time, DATE.fullmatch):  # a row with no time, such as a total, is no reading
        if clocks := _columns_of(table, fits):
            rows = zip(*(table.column(at) for at in clocks), strict=True)
            levels[[not any(map(fits, row)) for row in rows]] = np.nan
            break
    if np.isnan(levels).all():
        raise InputError(f"{name} has no levels.")
    if _PREDICTED.search(table.titles[first]):
        assumed.append("predicted levels, as it has no measured ones")
    if unit == "auto":
        if not written and (unknown := _NO_UNIT.sub("", named[0]).strip(" .,-/") or named[1]):
            raise AmbiguousTideError(
                f'{name} gives its levels in "{unknown[:40]}", which is not a known unit. Give '
                "the Tide unit (--tide-unit)."
            )
        if written or (np.nanmax(np.abs(levels)) > 20 and not np.any(np.nan_to_num(levels) % 1)):
            raise AmbiguousTideError(f"{name} has no clear unit. Give the Tide unit (--tide-unit).")
        unit = "m"
        assumed.append(_IN_METRES)
    levels_m = levels * METRES_IN[unit]
    levels_m[np.abs(levels_m - np.nanmedian(levels_m)) > _LARGEST_SWING_M] = np.nan
    return levels_m, "; ".join(assumed)


def _is_time(cell: str) -> bool:
    return bool(CLOCK.fullmatch(cell) or _EPOCH.fullmatch(cell))


def _is_reading(row: list[str]) -> bool:
    return any(map(_is_time, row)) and any(is_number(cell) and not _is_time(cell) for cell in row)


def _is_days_level(row: list[str]) -> bool:
    dates = list(filter(DATE.fullmatch, row))
    return bool(dates) and any(is_number(cell) and cell not in dates for cell in row)


def _reading_count(table: TextTable) -> tuple[int, int]:
    """A line of the header may look like one reading, with the time at which the file was made."""
    has_times = bool(_columns_of(table, _is_time))
    is_row = _is_reading if has_times else _is_days_level
    return min(sum(map(is_row, table.rows[:1000])), 2), has_times


def _date_columns(name: str, table: TextTable) -> list[int]:
    if not (found := _columns_of(table, DATE.fullmatch)):
        raise InputError(f"{name} is no tide. None of its columns holds times or dates.")
    return found


def _columns_of(table: TextTable, fits: Callable[[str], object]) -> list[int]:
    samples = enumerate(map(table.sample, range(table.width)))
    return [at for at, cells in samples if 2 * sum(map(bool, map(fits, cells))) > len(cells)]


def _level_columns(name: str, table: TextTable) -> list[int]:
    times = {*_columns_of(table, _is_time), *_columns_of(table, DATE.fullmatch)}
    titles = {
        at: title
        for at, title in enumerate(table.titles)
        if at not in times and not _NO_LEVEL.search(title)
        if any(map(is_number, table.sample(at)))
    }

    def named(words: re.Pattern[str]) -> list[int]:
        return [at for at, title in titles.items() if words.search(title)]

    if stages := named(_VERIFIED)[:1] + named(_PRELIMINARY)[:1]:
        return stages
    measured = [at for at in named(_MEASURED) if at not in named(_PREDICTED)]
    if len(found := measured or named(_PREDICTED) or list(titles)) != 1:
        raise InputError(
            f"It is not clear which column of {name} is the water's level. Give just that one "
            "the title level, or remove the others."
        )
    return found


def _times(
    name: str, table: TextTable, at: int, first_day: date | None, zone: tzinfo | None
) -> Floats:
    cells = table.column(at)
    if at in _columns_of(table, _EPOCH.fullmatch):
        return unix_times(cells, cells, "," if "," in cells[0] else ".")
    # Where spaces separate the cells, a time's AM and its zone are cells of their own.
    for rest in _columns_of(table, _AFTER_A_TIME.fullmatch):
        cells = [f"{cell} {more}" for cell, more in zip(cells, table.column(rest), strict=True)]
    dated = _columns_of(table, DATE.fullmatch)
    dates = table.column(dated[0]) if dated else [""] * len(cells)
    return reading_times(name, cells, dates, first_day, zone)


def _warnings(name: str, times_s: Floats, levels_m: Floats) -> list[str]:
    steps_s, steps_m, warnings = np.diff(times_s), np.abs(np.diff(levels_m)), []
    if (step_s := np.median(steps_s)) > _COARSE_S and np.median(steps_m) > _TIDAL_STEP_M:
        warnings.append(
            f"The readings of {name} are {step_s / 3600:.1f} h apart, and a straight line between "
            "them is a poor tide. Use hourly ones or closer."
        )
    if len(jumps := np.flatnonzero(steps_m > np.maximum(_FASTEST_M_S * steps_s, _SMALL_STEP_M))):
        at = jumps[0]
        warnings.append(
            f"{name} jumps by {steps_m[at]:.2f} m from {period(times_s[at], times_s[at + 1])}, "
            "faster than a tide. Check the gauge."
        )
    return warnings
