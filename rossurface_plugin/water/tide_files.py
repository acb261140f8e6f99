"""A gauge's file: a time and a level in each row."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from functools import lru_cache

import numpy as np

from ..errors import InputError
from ..kernel import Floats
from ..settings import Settings
from ..settings.attachments import Attachment
from ..text.dates import CLOCK, DATE
from ..text.lines import lines_of
from ..text.numbers import METRES_IN, is_number, likelier_mark
from ..text.readings import Readings, readings_of
from ..text.times import period, unix_times
from ..text.titles import zone_of
from ..text.zones import date_from, zone_from
from .tide import Tide
from .tide_times import UnsettledError, reading_times

_EPOCH = re.compile(r"[1-3]\d{9}(\d{3})?([.,]\d+)?")
# From the best to the worst. Only measured levels may stand in for one another.
_VERIFIED, _PRELIMINARY = re.compile("(?i)verified"), re.compile("(?i)preliminary")
_MEASURED = re.compile(
    r"(?i)level|height|tide|observ|measur|elev|stage|value|wasserstand|pegel|niveau|hauteur|livello"
)
_PREDICTED = re.compile("(?i)pred|forecast|astro")
_NO_LEVEL = re.compile("(?i)sigma|error|resid|surge|flag|qual|temp|batt|volt|conduct|depth|dist")
_LARGEST_SWING_M, _COARSE_S, _TIDAL_STEP_M = 20.0, 3700.0, 0.2
_FASTEST_M_S, _SMALL_STEP_M = 0.005, 0.5
_NO_VALUE = -99.9, -99.99, -99.999, -999, -999.9, -9999, -99999, -32767, 9999, 99999


def tide_of(settings: Settings) -> Tide | None:
    if settings.tide is None:
        return None
    return read_tide(settings.tide, settings.tide_date, settings.tide_zone, settings.tide_unit)


@lru_cache(maxsize=4)
def read_tide(file: Attachment, day: str | None, zone: str | None, unit: str) -> Tide:
    name, sheet = file.name, gauge_sheet(file)
    levels_m, assumed = gauge_levels(name, sheet, unit)
    times_s = _times(name, sheet, day, zone)
    is_good = np.isfinite(times_s + levels_m)
    order = np.argsort(times_s[is_good], kind="stable")
    times_s, levels_m = times_s[is_good][order], levels_m[is_good][order]
    is_again = np.append(False, np.diff(times_s) == 0)[: len(times_s)]
    if len(clashes := np.flatnonzero(is_again[1:] & (np.abs(np.diff(levels_m)) > 0.02))):
        when = period(*times_s[clashes[[0, -1]]])
        raise InputError(f"{name} gives two levels for one time, from {when}: keep one gauge's.")
    times_s, levels_m = times_s[~is_again], levels_m[~is_again]
    if len(times_s) < 2:
        raise InputError(f"{name} has fewer than two readings with a time and a level.")
    remarks = [f"{name} was read with {assumed}."] * bool(assumed)
    if skipped := sheet.misshapen + int(np.sum(~is_good)):
        remarks.append(f"Rows of {name} with no time or no level were skipped: {skipped:,}.")
    datum = "".join(filter(str.isprintable, sheet.note("datum")))[:40]
    return Tide(name, times_s, levels_m, datum, remarks + _doubts(name, times_s, levels_m))


def gauge_sheet(file: Attachment) -> Readings:
    sheet = readings_of(lines_of(file.data), _is_reading)
    if sheet is None:
        raise InputError(f"{file.name} is no tide: it has no rows of a time and a level.")
    return sheet


def gauge_levels(name: str, sheet: Readings, unit: str) -> tuple[Floats, str]:
    """In metres, NaN where there is none, and what had to be assumed."""
    first, *others = _level_columns(name, sheet)
    written, assumed = sheet.units(first), []
    unit = written.pop() if len(written) == 1 else unit
    mark = likelier_mark(sheet.probe(first), unit)
    levels = sheet.numbers(first, mark)
    for other in others:
        levels = np.where(np.isfinite(levels), levels, sheet.numbers(other, mark))
    levels[np.isin(levels, _NO_VALUE) | ~np.isfinite(levels)] = np.nan
    if clocks := _columns_of(sheet, _is_time):  # a row with no time, such as a total, is no reading
        rows = zip(*(sheet.columns[at] for at in clocks), strict=True)
        levels[[not any(map(_is_time, row)) for row in rows]] = np.nan
    if np.isnan(levels).all():
        raise InputError(f"{name} has no levels.")
    if _PREDICTED.search(sheet.titles[first]):
        assumed.append("predicted levels, as it has no measured ones")
    if unit == "auto":
        if written or (np.nanmax(np.abs(levels)) > 20 and not np.any(np.nan_to_num(levels) % 1)):
            raise UnsettledError(f"{name} has no clear unit: give the Tide unit (--tide-unit).")
        unit = "m"
        assumed.append("levels in metres, as no unit is given (--tide-unit)")
    levels_m = levels * METRES_IN[unit]
    levels_m[np.abs(levels_m - np.nanmedian(levels_m)) > _LARGEST_SWING_M] = np.nan
    return levels_m, "; ".join(assumed)


def _is_time(cell: str) -> bool:
    return bool(CLOCK.fullmatch(cell) or _EPOCH.fullmatch(cell))


def _is_reading(row: list[str]) -> bool:
    return any(map(_is_time, row)) and any(is_number(cell) and not _is_time(cell) for cell in row)


def _columns_of(sheet: Readings, fits: Callable[[str], object]) -> list[int]:
    probes = enumerate(map(sheet.probe, range(len(sheet.columns))))
    return [at for at, cells in probes if 2 * sum(map(bool, map(fits, cells))) > len(cells)]


def _level_columns(name: str, sheet: Readings) -> list[int]:
    times = {*_columns_of(sheet, _is_time), *_columns_of(sheet, DATE.fullmatch)}
    titles = {
        at: title
        for at, title in enumerate(sheet.titles)
        if at not in times and not _NO_LEVEL.search(title)
        if any(map(is_number, sheet.probe(at)))
    }

    def named(words: re.Pattern[str]) -> list[int]:
        return [at for at, title in titles.items() if words.search(title)]

    if stages := named(_VERIFIED)[:1] + named(_PRELIMINARY)[:1]:
        return stages
    measured = [at for at in named(_MEASURED) if at not in named(_PREDICTED)]
    if len(found := measured or named(_PREDICTED) or list(titles)) != 1:
        raise InputError(
            f"It is not clear which column of {name} is the water's level: give just that one "
            "the title level, or remove the others."
        )
    return found


def _times(name: str, sheet: Readings, day: str | None, typed_zone: str | None) -> Floats:
    if not (clocks := _columns_of(sheet, _is_time)):
        raise InputError(f"{name} is no tide: none of its columns is of times.")
    at = max(clocks, key=lambda each: zone_of(sheet.titles[each]) is not None)
    cells = sheet.columns[at]
    if at in _columns_of(sheet, _EPOCH.fullmatch):
        return unix_times(cells, cells, "," if "," in cells[0] else ".")
    # Where spaces part the cells, a time's AM and its zone are cells of their own.
    for rest in _columns_of(sheet, re.compile(r"(?i)[ap]m|utc|gmt|z|[-+]\d\d:\d\d").fullmatch):
        cells = [f"{cell} {more}" for cell, more in zip(cells, sheet.columns[rest], strict=True)]
    dated = _columns_of(sheet, DATE.fullmatch)
    dates = sheet.columns[dated[0]] if dated else [""] * len(cells)
    zone = zone_of(sheet.titles[at]) or _noted_zone(sheet.note("zone|timezone"))
    zone = zone or (zone_from(typed_zone) if typed_zone else None)
    return reading_times(name, cells, dates, date_from(day) if day else None, zone)


def _noted_zone(note: str) -> tzinfo | None:
    """Not a bare +2, nor Etc/GMT+2: at sea and in that name, it lies west of Greenwich."""
    if re.fullmatch(r"[-+]\d\d:\d\d|(?!Etc/)[A-Z][a-z]+/[\w/-]+", note):
        with suppress(ValueError):
            return zone_from(note)
    return zone_of(note)


def _doubts(name: str, times_s: Floats, levels_m: Floats) -> list[str]:
    steps_s, steps_m, active_warnings = np.diff(times_s), np.abs(np.diff(levels_m)), []
    if (step_s := np.median(steps_s)) > _COARSE_S and np.median(steps_m) > _TIDAL_STEP_M:
        active_warnings.append(
            f"The readings of {name} are {step_s / 3600:.1f} h apart, and a straight line between "
            "them is a poor tide: use hourly ones or closer."
        )
    if len(jumps := np.flatnonzero(steps_m > np.maximum(_FASTEST_M_S * steps_s, _SMALL_STEP_M))):
        at = jumps[0]
        active_warnings.append(
            f"{name} jumps by {steps_m[at]:.2f} m from {period(times_s[at], times_s[at + 1])}, "
            "faster than a tide: check the gauge."
        )
    return active_warnings
