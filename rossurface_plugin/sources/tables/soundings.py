"""A CSV or XYZ table as soundings. Each guess is noted, and what cannot be told is refused."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, date, tzinfo
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyproj import CRS, Transformer

from ...errors import InputError, SettingError
from ...events import TableRows, VerticalReference
from ...kernel import Floats
from ...navigation.projection import is_meant_for
from ...settings import Settings
from ...text.numbers import METRES_IN, decimal_mark, likelier_mark, numbers, units_in
from ...text.times import days_of, unix_times
from ...text.titles import clock_columns, columns_named, counts_south_or_west, unit_of, zone_of
from ...text.zones import date_from, zone_from
from .roles import E7_FROM, SETTLE, find_roles, spread_of
from .sheet import read_sheet
from .table import Table

Mask = NDArray[np.bool_]

_FARTHEST_M = 9990.0  # −9999 and the like stand for no value
_DOUBTFUL_WHOLE_M = 150  # whole numbers of this size are as likely centimetres
_WIDEST_DEG = 2.0
_UNIT_TITLE = re.compile(r"((depth|elevation|z)[ _]?)?units?", re.IGNORECASE)


def read_soundings(path: Path, data: bytes, settings: Settings) -> Table:
    return _TableReader(path, data, settings).table()


class _TableReader:
    def __init__(self, path: Path, data: bytes, settings: Settings) -> None:
        self._path, self._settings = path, settings
        self._sheet = sheet = read_sheet(path, data)
        self._roles = roles = find_roles(path, sheet, settings.columns)
        self._value = "depth" if "depth" in roles else "elevation"
        self._pair = ("longitude", "latitude") if {"longitude", "latitude"} <= {*roles} else "xy"
        self._needed = [roles[role] for role in (*self._pair, self._value)]
        told = decimal_mark(cell for at in self._needed for cell in sheet.probe(at))
        unit = unit_of(self._title(self._value)) or settings.depth_unit
        self._mark = told or likelier_mark(sheet.probe(roles[self._value]), unit)
        self._assumed = [", ".join(self._named(role) for role in (*self._pair, self._value))]
        self._is_grid_in_feet = False

    def table(self) -> Table:
        sheet, last = self._sheet, max(self._needed)
        x, y = (self._numbers(role, are_angles=True) for role in self._pair)
        if self._pair != "xy":
            x, y = self._signed(x, y)
        values, skipped = self._numbers(self._value), Counter({"above the table": sheet.title_rows})
        is_good = np.ones(len(sheet.rows), bool)

        def skip(reason: str, is_bad: object) -> None:
            skipped[reason] += int(np.sum(is_good & np.asarray(is_bad)))
            is_good[np.asarray(is_bad)] = False
            if not is_good.any():
                why = ", ".join(f"{count:,} {each}" for each, count in skipped.items() if count)
                row = max(sheet.rows[:100], key=lambda row: sum(map(bool, row)))
                cells = [row[at][:30] for at in self._needed if at < len(row)]
                raise InputError(
                    f"{self._path} has no sounding in its rows: {why}. With {self._assumed[0]}, "
                    f"one reads {cells}."
                )

        is_whole = np.array([sheet.is_whole(row, last) for row in sheet.rows], bool)
        if 2 * is_whole.sum() < max(len(is_whole), 1):
            raise InputError(
                f"{self._path} is no table of soundings: most of its rows do not have "
                f"{sheet.width} cells. If it has decimal commas, separate it with semicolons."
            )
        skip("with too many or too few cells", ~is_whole)
        skip(
            "left empty", [not any(r[at] for at in self._needed if at < len(r)) for r in sheet.rows]
        )
        if sheet.is_ours and "filled" in sheet.titles:
            skip(
                "filled by interpolation",
                numbers(sheet.column(sheet.titles.index("filled")), ".") > 0,
            )
        skip("with no position", ~np.isfinite(x) | ~np.isfinite(y))
        skip("at 0,0", (x == 0) & (y == 0))
        skip(f"with no {self._value}", ~np.isfinite(values) | np.isin(values, (-9999, -99999)))
        longitudes, latitudes = self._degrees(x, y, is_good)
        skip("off the Earth", ~((np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 360)))
        down_m = self._down_m(values, is_good)
        skip(f"with no {self._value}", np.abs(down_m) > _FARTHEST_M)
        if self._value == "depth":
            skip("with a depth of zero or less", down_m <= 0)
        zero, tops_m = self._zero()
        skip("with no altitude", ~np.isfinite(tops_m))
        if self._mark == "," and "," in "".join(chain(*map(sheet.probe, self._needed))):
            self._assumed.append("decimal commas")
        columns = longitudes, latitudes, down_m, tops_m, self._confidences(), self._times()
        are_depths = self._value == "depth"
        soundings = TableRows(0.0, self._path.name, zero, *columns, are_depths).part(is_good)
        rows = Counter({f"{'row' if n == 1 else 'rows'} {why}": n for why, n in skipped.items()})
        headings_deg, clock_s = self._headings_deg()[is_good], self._clock_s()[is_good]
        kind = "table of soundings"
        return Table(self._path, kind, soundings, self._assumed, rows, headings_deg, clock_s)

    def _headings_deg(self) -> Floats:
        found = (
            columns_named("heading", self._sheet.titles) if any(self._settings.lever_frd) else ()
        )
        if not found:
            return np.full(len(self._sheet.rows), np.nan)
        return numbers(self._sheet.column(found[0]), self._mark)

    def _clock_s(self) -> Floats:
        """Returns bare times of day as seconds, for a lag."""
        sheet, roles = self._sheet, self._roles
        clocks = [roles["time"]] if "time" in roles else clock_columns(sheet.titles)
        if not (clocks and self._settings.lag_ms):
            return np.full(len(sheet.rows), np.nan)
        times = sheet.column(clocks[0])
        return unix_times(times, days_of(times, date(2000, 1, 1)), self._mark, UTC)

    def _title(self, role: str) -> str:
        return self._sheet.titles[self._roles[role]] if self._sheet.titles else ""

    def _named(self, role: str) -> str:
        title = self._title(role)[:30]
        return f"{role} from {repr(title) if title else f'column {self._roles[role] + 1}'}"

    def _numbers(self, role: str, are_angles: bool = False) -> Floats:
        at = self._roles[role]
        mark = decimal_mark(self._sheet.probe(at)) or self._mark
        return numbers(self._sheet.column(at), mark, are_angles)

    def _signed(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The hemispheres may stand in the titles, or in two columns of their own."""
        sheet = self._sheet
        some = sheet.rows[:: 1 + len(sheet.rows) // 1000]
        seen = [{cell.upper() for cell in each if cell} for each in zip_longest(*some)]
        sides = [
            next((at for at, cells in enumerate(seen) if cells and cells <= {*letters}), None)
            for letters in ("EW", "NS")
        ]
        signed = []
        for role, degrees, at in zip(self._pair, (x, y), sides, strict=True):
            is_minus = np.full(len(degrees), counts_south_or_west(self._title(role)))
            if at is not None and None not in sides:
                is_minus = np.isin(sheet.column(at), [*"SWsw"])
            if is_minus.any():
                self._assumed.append(f"{role}s {'south' if role == 'latitude' else 'west'}")
            signed.append(np.where(is_minus, -np.abs(degrees), degrees))
        return signed[0], signed[1]

    def _degrees(self, x: Floats, y: Floats, is_good: Mask) -> tuple[Floats, Floats]:
        places, crs = np.array([x, y])[:, is_good], self._settings.table_crs or self._noted_crs()
        sizes = np.abs(np.median(places, axis=1))
        if self._pair == "xy":
            spread = max(map(spread_of, places))
            are_degrees = sizes[0] <= 360 and sizes[1] <= 90 and spread < _WIDEST_DEG
            if are_degrees and crs and CRS(crs).is_projected and not self._sheet.is_ours:
                raise InputError(
                    f"{self._path} has positions such as {places[0, 0]:.10g}, {places[1, 0]:.10g}, "
                    f"which look like degrees and not {CRS(crs).name}: empty the Table CRS "
                    "(--table-crs)."
                )
            if are_degrees and not crs:
                self._assumed.append("x and y taken for longitude and latitude")
                return x, y
            if not (crs := crs or self._settings.crs):
                raise InputError(
                    f"{self._path} has positions such as {places[0, 0]:.10g}, {places[1, 0]:.10g}, "
                    "which are not degrees: give their Table CRS (--table-crs), such as EPSG:32632."
                )
            return self._from_grid(CRS(crs), *np.median(places, axis=1)).transform(x, y)
        if sizes.max() > E7_FROM / 100 and not np.any(places % 1):
            self._assumed.append("degrees × 1e7")
            x, y, sizes = x / 1e7, y / 1e7, sizes / 1e7
        if sizes[0] > 360 or sizes[1] > 90:
            raise InputError(
                f"{self._path} has a latitude of {places[1, 0]:.10g} and a longitude of "
                f"{places[0, 0]:.10g}, which is no place in degrees: set {SETTLE} if they are "
                "swapped, or are x and y."
            )
        if crs and CRS(crs).is_geographic:
            self._assumed.append(f"positions in {CRS(crs).name}")
            return Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform(x, y)
        return x, y

    def _from_grid(self, crs: CRS, x: float, y: float) -> Transformer:
        """Many surveyors write the northing first, and some call it x."""
        to_degrees, doubt = Transformer.from_crs(crs, "EPSG:4326", always_xy=True), ""
        if not is_meant_for(crs, *to_degrees.transform(x, y)):
            if is_meant_for(crs, *to_degrees.transform(y, x)) and not self._sheet.is_ours:
                roles = self._roles | {"x": self._roles["y"], "y": self._roles["x"]}
                swapped = ",".join(f"{role}={roles[role] + 1}" for role in ("x", "y", self._value))
                raise InputError(
                    f"{self._path} lies far outside {crs.name}, unless its x and y are swapped: "
                    f"check the Table CRS (--table-crs), or set {SETTLE} to {swapped}."
                )
            doubt = ", which is meant for another part of the world"
        self._assumed.append(f"positions in {crs.name}{doubt}")
        self._is_grid_in_feet = "foot" in crs.axis_info[0].unit_name.lower()
        return to_degrees

    def _noted_crs(self) -> str | None:
        noted = self._sheet.notes.get("crs")
        try:
            return Settings(table_crs=noted).table_crs
        except SettingError:
            raise InputError(
                f"{self._path} names the CRS {str(noted)[:40]!r}, which is not known on the "
                "globe: give the Table CRS (--table-crs)."
            ) from None

    def _down_m(self, values: Floats, is_good: Mask) -> Floats:
        # No echo is written as 0, −1 or the like, and may fill most rows: it has no say here.
        known, unit = values[is_good], self._settings.depth_unit
        sides = known[known > 0], known[known < 0]
        echoes = max(sides, key=lambda side: (len(np.unique(side)), len(side)))
        usual = np.median(echoes) if len(echoes) else 0.0
        if unit == "auto":
            written = self._written_units()
            if self._is_grid_in_feet and not (written or self._sheet.is_ours):
                raise InputError(
                    f"The {self._value}s of {self._path} have no unit, and its x and y are in "
                    "feet: set the Depth unit (--depth-unit)."
                )
            is_doubtful = abs(usual) > _DOUBTFUL_WHOLE_M and not np.any(values[is_good] % 1)
            if len(written) > 1 or (not written and is_doubtful and self._value == "depth"):
                cause = " and ".join(sorted(written)) or f"no unit, and are about {usual:g}"
                raise InputError(
                    f"The {self._value}s of {self._path} have {cause}: set the Depth unit "
                    "(--depth-unit)."
                )
            unit = next(iter(written), "")
        self._assumed.append(f"{self._value}s in {unit or 'm, as no unit is given'}")
        metres = values * METRES_IN[unit or "m"]
        if self._value == "depth" and usual < 0:
            self._assumed.append("negative depths taken for below the water")
        return -metres if self._value == "elevation" or usual < 0 else metres

    def _written_units(self) -> set[str]:
        """Behind the values, in their title, or in a column or a comment of their own."""
        sheet, texts = self._sheet, {self._title(self._value)}
        texts |= {text for key, text in sheet.notes.items() if _UNIT_TITLE.fullmatch(key)}
        for at, title in enumerate(sheet.titles):
            if _UNIT_TITLE.fullmatch(title):
                texts |= {*sheet.probe(at)}
        behind = units_in(sheet.column(self._roles[self._value]))
        return behind | {unit for text in texts if (unit := unit_of(text))}

    def _zero(self) -> tuple[VerticalReference, Floats]:
        """What heights count from, and the height that each row is measured down from."""
        settings, level = self._settings, np.zeros(len(self._sheet.rows))
        if self._value == "elevation":
            return VerticalReference.TABLE, level
        draft_m = settings.transducer_depth_m or 0.0
        if "altitude" in self._roles and settings.vertical == "vehicle":
            altitudes = (
                self._numbers("altitude") * METRES_IN[unit_of(self._title("altitude")) or "m"]
            )
            if np.any(np.nan_to_num(altitudes)) and not settings.has_datum:
                self._assumed.append(self._named("altitude"))
                return VerticalReference.TABLE, np.where(
                    abs(altitudes) < _FARTHEST_M, altitudes - draft_m, np.nan
                )
        return VerticalReference.WATER, level - draft_m

    def _confidences(self) -> Floats:
        if "confidence" not in self._roles:
            return np.full(len(self._sheet.rows), np.nan)
        values = self._numbers("confidence")
        is_share = "%" not in self._title("confidence") and not np.any(values > 1)
        self._assumed.append(self._named("confidence") + ", from 0 to 1" * is_share)
        return values * 100 if is_share else values

    def _times(self) -> Floats:
        sheet, roles = self._sheet, self._roles
        dates = columns_named("date", sheet.titles)
        clocks = [roles["time"]] if "time" in roles else clock_columns(sheet.titles)
        for at in clocks:
            days = sheet.column(dates[0]) if dates else self._typed_days(sheet.column(at))
            read = partial(unix_times, sheet.column(at), days, self._mark)
            zone = zone_of(sheet.titles[at] if sheet.titles else "")
            if np.isfinite(times_s := read(zone or UTC)).any():
                return times_s if zone else self._in_typed_zone(times_s, read)
        return np.full(len(sheet.rows), np.nan)

    def _typed_days(self, times: list[str]) -> list[str]:
        if not (typed := self._settings.tide_date):
            return [""] * len(times)
        if any(days := days_of(times, date_from(typed))):
            self._assumed.append(f"times from {typed} (--tide-date)")
        return days

    def _in_typed_zone(self, in_utc_s: Floats, read: Callable[[tzinfo], Floats]) -> Floats:
        """An hour's error is a metre of tide, so with one the zone is never guessed."""
        settings = self._settings
        typed = settings.table_zone or (settings.tide and settings.tide_zone)
        if not (typed or settings.tide):
            return in_utc_s
        if np.array_equal(in_utc_s, read(zone_from("+1")), equal_nan=True):  # they tell their own
            return in_utc_s
        if not typed:
            raise InputError(
                f"The times of {self._path} have no zone, and a tide needs it: give the Table time "
                "zone (--table-time-zone), such as UTC or +02:00."
            )
        self._assumed.append(f"times in the zone {typed} (--table-time-zone)")
        return read(zone_from(typed))
