"""An NMEA 0183 log: each depth gets a position between the fixes before and after it."""

import math
import operator
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...events import TableRows, VerticalReference
from ...kernel import Floats
from ...progress import Cancelled, never_cancelled
from ...settings import Settings
from ...text.encoding import decoded
from ...text.numbers import METRES_IN
from ..facts import sounding_facts
from ..tables import Table, read_text
from . import Facts

# Loggers put a time before a sentence, and some lose the line's end after it.
_SENTENCE = re.compile(
    r"(?a)\$([A-Z]{2}(GGA|RMC|GLL|DPT|DBT|DBS|HDT),[^$!*\n]{0,120})(?:\*(\w\w))?"
)
_ANY_SENTENCE = re.compile(r"[$!][A-Z]{5},[^\n,]*,")
_DEPTHS = ("DPT", "DBT", "DBS")  # in order of preference: one sounder sends several
# Where the time, the latitude and the status are, and the statuses that are no fix.
_FIXES = {
    "GGA": (1, 2, 6, ("", "0", "6")),
    "RMC": (1, 3, 2, ("", "V")),
    "GLL": (5, 1, 6, ("", "V")),
}
_LONGEST_GAP_S, _DAY_S = 5.0, 86_400


@dataclass
class _Fix:
    at: int  # in the file
    of_day_s: float
    latitude: float
    longitude: float
    midnight_s: float = math.nan


def recognises(head: bytes) -> bool:
    return len(_ANY_SENTENCE.findall(decoded(head))) >= 2


def describe(path: Path, settings: Settings) -> Facts:
    return sounding_facts(read(path, settings), settings)


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> Table:
    fixes, depths, headings, damaged = _sentences(read_text(path))
    if not depths:
        raise InputError(f"{path} is an NMEA log with no valid {', '.join(_DEPTHS)} sentence.")
    if all(math.isnan(fix.latitude) for fix in fixes):
        raise InputError(f"{path} has depths, but no fix in any {', '.join(_FIXES)} sentence.")
    echoes = {name: sum(each[1] > 0 for each in depths.get(name, ())) for name in _DEPTHS}
    name = next(n for n in _DEPTHS if n in depths and 2 * echoes[n] >= max(echoes.values()))
    at, down_m, drafts_m = np.array(depths[name]).T
    assumed = [f"depths from {name}"]
    if (draft_m := settings.transducer_depth_m) is not None and name != "DBS":
        drafts_m[:] = draft_m
    elif draft_m:
        raise InputError(
            f"The depths of {path} are DBS, which count from the water's surface already. Leave "
            "out the Draft (--draft), and set the Lever arm's down (--lever) to 0."
        )
    elif drafts_m.any():
        assumed.append(f"its transducer {drafts_m.max():g} m under the water, as it says")
    elif name != "DBS":
        assumed.append("the transducer at the surface (--draft)")

    longitudes, latitudes, times_s, of_day_s = np.array(_positions(fixes, at)).T
    has_echo, has_fix = (down_m > 0) & (down_m < 11_000), np.isfinite(latitudes)
    skipped = Counter(
        {
            "damaged sentences": damaged,
            "with no depth": int(np.sum(~has_echo)),
            "depths with no fix": int(np.sum(has_echo & ~has_fix)),
        }
    )
    if not np.any(is_good := has_echo & has_fix):
        raise InputError(f"{path} has no depth at a time when it has a fix.")
    columns = longitudes, latitudes, down_m, -drafts_m, np.full(len(at), np.nan), times_s
    soundings = TableRows(
        0.0, path.name, VerticalReference.WATER, *(each[is_good] for each in columns)
    )
    return Table(
        path=path,
        soundings=soundings,
        assumed=assumed,
        skipped=skipped,
        headings_deg=_headings_deg(headings, at[is_good]),
        clock_s=of_day_s[is_good],
    )


def _headings_deg(headings: list[tuple[int, float]], offsets: Floats) -> Floats | None:
    if not headings:
        return None
    at, degrees = np.array(headings).T
    return np.interp(offsets, at, np.unwrap(degrees, period=360))


def _sentences(
    text: str,
) -> tuple[list[_Fix], dict[str, list[tuple[int, float, float]]], list[tuple[int, float]], int]:
    """Returns one fix for each instant, the depths by sentence, the headings and the damage."""
    fixes: list[_Fix] = []
    headings: list[tuple[int, float]] = []
    depths, damaged, midnight_s = defaultdict(list), 0, math.nan
    found = list(_SENTENCE.finditer(text))
    # If one sentence of a kind has a checksum, then those without one were cut.
    checked = {each[1][:5] for each in found if each[3]}
    for each in found:
        name, fields = each[2], each[1].strip(' \t"').split(",")
        try:
            checksum = reduce(operator.xor, map(ord, each[1]))
            if each[1][:5] in checked and int(each[3] or "", 16) != checksum:
                raise ValueError
            if name in _DEPTHS:
                depth = _depth(name, fields)  # it may raise, so it comes before the key is made
                depths[name].append((each.start(), *depth))
                continue
            if name == "HDT":
                if 0 <= (degrees := float(fields[1] or "nan")) <= 360:
                    headings.append((each.start(), degrees))
                continue
            fix = _fix(each.start(), name, fields)
            if fixes and fix.of_day_s < fixes[-1].of_day_s - _DAY_S / 2:
                midnight_s += _DAY_S
            if name == "RMC" and fields[9]:
                midnight_s = datetime.strptime(fields[9], "%d%m%y").replace(tzinfo=UTC).timestamp()
        except (ValueError, IndexError):
            damaged += 1
            continue
        if not fixes or fix.of_day_s != fixes[-1].of_day_s:
            fixes.append(fix)
        fixes[-1].midnight_s = midnight_s
    return fixes, depths, headings, damaged


def _depth(name: str, fields: list[str]) -> tuple[float, float]:
    """Returns the depth under the transducer, and the draft. A negative offset is the keel's."""
    if name == "DPT":
        offset = fields[2] if len(fields) > 2 else ""
        return float(fields[1] or "nan"), max(0.0, min(float(offset or 0), 100.0))
    for at, unit in ((3, "m"), (1, "ft"), (5, "fathom")):
        if fields[at]:
            return float(fields[at]) * METRES_IN[unit], 0.0
    return math.nan, 0.0


def _fix(at: int, name: str, fields: list[str]) -> _Fix:
    time_at, place_at, status_at, no_fix = _FIXES[name]
    time = fields[time_at]
    of_day_s = int(time[:2]) * 3600 + int(time[2:4]) * 60 + float(time[4:]) if time else math.nan
    north, hemisphere, east, side = fields[place_at : place_at + 4]
    if fields[status_at] in no_fix or not (north and east and (float(north) or float(east))):
        return _Fix(at, of_day_s, math.nan, math.nan)
    latitude = _degrees(north, 90) * (1, -1)[("N", "S").index(hemisphere)]
    return _Fix(at, of_day_s, latitude, _degrees(east, 180) * (1, -1)[("E", "W").index(side)])


def _degrees(text: str, most: float) -> float:
    whole, minutes = divmod(float(text), 100)
    if not (minutes < 60 and 0 <= whole + minutes / 60 <= most):
        raise ValueError
    return whole + minutes / 60


def _positions(fixes: list[_Fix], offsets: np.ndarray) -> list[tuple[float, ...]]:
    """A depth has no time. Those that follow one fix are spread evenly from it to the next."""
    befores = np.searchsorted([fix.at for fix in fixes], offsets) - 1
    positions: list[tuple[float, ...]] = []
    for before, count in zip(*np.unique(befores, return_counts=True), strict=True):
        fix, after = fixes[max(before, 0)], fixes[min(before + 1, len(fixes) - 1)]
        gap_s = (after.of_day_s - fix.of_day_s) % _DAY_S
        east = math.remainder(after.longitude - fix.longitude, 360)
        is_bridged = 0 < gap_s <= _LONGEST_GAP_S and math.isfinite(east)
        for share in np.arange(count) / count:
            if before < 0 or (share and not is_bridged):
                positions.append((math.nan,) * 4)
                continue
            step = (east, after.latitude - fix.latitude, gap_s) if share else (0.0, 0.0, 0.0)
            start = fix.longitude, fix.latitude, fix.midnight_s + fix.of_day_s
            x, y, time_s = (one + share * each for one, each in zip(start, step, strict=True))
            positions.append((x, y, time_s, fix.of_day_s + share * step[2]))
    return positions
