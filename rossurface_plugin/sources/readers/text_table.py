"""A CSV or XYZ table of soundings. Each guess is reported, and an ambiguous file is refused."""

import re
from collections import Counter
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyproj import CRS, Transformer

from ...errors import InputError, SettingError
from ...events import TableRows, VerticalReference
from ...kernel import Floats
from ...navigation.projection import is_meant_for
from ...progress import Cancelled, never_cancelled
from ...settings import Settings
from ...text.numbers import METRES_IN, decimal_mark, likelier_mark, numbers, units_in
from ...text.titles import columns_named, counts_south_or_west, unit_of
from ..facts import sounding_facts
from ..tables import Table, read_text
from ..tables.header import comments_of, count_title_rows, is_our_export, sounding_table
from ..tables.roles import COLUMNS_SETTING, E7_FROM, find_roles, spread_of
from ..tables.row_times import RowTimes
from . import Facts

Mask = NDArray[np.bool_]

_FARTHEST_M = 9990.0  # −9999 and the like stand for no value
_LARGEST_WHOLE_M = 150  # larger whole numbers may well be centimetres
_WIDEST_DEG = 2.0
_UNIT_TITLE = re.compile(r"((depth|elevation|z)[ _]?)?units?", re.IGNORECASE)


def recognises(head: bytes) -> bool:
    """Any text may be a table. A binary file has many control characters."""
    return sum(map(head.count, (*range(1, 9), *range(14, 26)))) <= len(head) / 50


def read(path: Path, settings: Settings, cancelled: Cancelled = never_cancelled) -> Table:
    return _TableReader(path, settings).read()


def describe(path: Path, settings: Settings) -> Facts:
    return sounding_facts(read(path, settings), settings)


class _TableReader:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        self._table = table = sounding_table(path, read_text(path))
        self._is_ours = is_our_export(table)
        self._roles = roles = find_roles(path, table, settings.columns)
        self._value = "depth" if "depth" in roles else "elevation"
        self._pair = ("longitude", "latitude") if {"longitude", "latitude"} <= {*roles} else "xy"
        self._needed = [roles[role] for role in (*self._pair, self._value)]
        stated_mark = decimal_mark(cell for at in self._needed for cell in table.sample(at))
        unit = unit_of(self._title(self._value)) or settings.depth_unit
        self._mark = stated_mark or likelier_mark(table.sample(roles[self._value]), unit)
        self._assumed = [", ".join(self._named(role) for role in (*self._pair, self._value))]
        self._warnings: list[str] = []
        self._is_grid_in_feet = False
        if not (table.has_header or settings.columns):
            self._warnings.append(
                f"{path.name} has no header, so column {roles[self._value] + 1} was read as "
                f"{self._value}s. If that is wrong, set {COLUMNS_SETTING}."
            )

    def read(self) -> Table:
        table = self._table
        x, y = (self._numbers(role, are_angles=True) for role in self._pair)
        if self._pair != "xy":
            x, y = self._signed(x, y)
        values = self._numbers(self._value)
        skipped = Counter({"above the table": count_title_rows(table)})
        is_good = np.ones(len(table.rows), bool)

        def skip(reason: str, is_bad: object) -> None:
            skipped[reason] += int(np.sum(is_good & np.asarray(is_bad)))
            is_good[np.asarray(is_bad)] = False
            if not is_good.any():
                why = ", ".join(f"{count:,} {each}" for each, count in skipped.items() if count)
                row = max(table.rows[:100], key=lambda row: sum(map(bool, row)))
                cells = [row[at][:30] for at in self._needed if at < len(row)]
                raise InputError(
                    f"{self._path} has no sounding in its rows: {why}. With {self._assumed[0]}, "
                    f"one reads {cells}."
                )

        is_whole = np.array([self._is_whole(row) for row in table.rows], bool)
        if 2 * is_whole.sum() < max(len(is_whole), 1):
            raise InputError(
                f"{self._path} is no table of soundings. Most of its rows do not have "
                f"{table.width} cells. If it has decimal commas, separate it with semicolons."
            )
        skip("with too many or too few cells", ~is_whole)
        skip(
            "left empty", [not any(r[at] for at in self._needed if at < len(r)) for r in table.rows]
        )
        if self._is_ours and "filled" in table.titles:
            skip(
                "filled by interpolation",
                numbers(table.column(table.titles.index("filled")), ".") > 0,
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
        zero, tops_m = self._vertical_reference()
        skip("with no altitude", ~np.isfinite(tops_m))
        if self._mark == "," and "," in "".join(chain(*map(table.sample, self._needed))):
            self._assumed.append("decimal commas")
        times = RowTimes(self._path, table, self._roles.get("time"), self._mark, self._settings)
        columns = longitudes, latitudes, down_m, tops_m, self._confidences(), times.unix_s()
        are_depths = self._value == "depth"
        return Table(
            path=self._path,
            soundings=TableRows(0.0, self._path.name, zero, *columns, are_depths).part(is_good),
            assumed=self._assumed + times.assumed,
            warnings=self._warnings,
            skipped=Counter({f"{'row' if n == 1 else 'rows'} {r}": n for r, n in skipped.items()}),
            headings_deg=self._headings_deg()[is_good],
            clock_s=times.of_day_s()[is_good],
        )

    def _is_whole(self, row: list[str]) -> bool:
        """A short row's last cell may be cut, and between spaces an empty cell shifts the rest."""
        if len(row) >= self._table.width:
            return not any(row[self._table.width :])
        return self._table.separator != " " and max(self._needed) < len(row) - 1

    def _headings_deg(self) -> Floats:
        found = (
            columns_named("heading", self._table.titles) if any(self._settings.lever_frd) else ()
        )
        if not found:
            return np.full(len(self._table.rows), np.nan)
        return numbers(self._table.column(found[0]), self._mark)

    def _title(self, role: str) -> str:
        return self._table.titles[self._roles[role]]

    def _named(self, role: str) -> str:
        title = self._title(role)[:30]
        return f"{role} from {repr(title) if title else f'column {self._roles[role] + 1}'}"

    def _numbers(self, role: str, are_angles: bool = False) -> Floats:
        at = self._roles[role]
        mark = decimal_mark(self._table.sample(at)) or self._mark
        return numbers(self._table.column(at), mark, are_angles)

    def _signed(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The hemispheres may stand in the titles, or in two columns of their own."""
        table = self._table
        some = table.rows[:: 1 + len(table.rows) // 1000]
        seen = [{cell.upper() for cell in each if cell} for each in zip_longest(*some)]
        sides = [
            next((at for at, cells in enumerate(seen) if cells and cells <= {*letters}), None)
            for letters in ("EW", "NS")
        ]
        signed = []
        for role, degrees, at in zip(self._pair, (x, y), sides, strict=True):
            is_minus = np.full(len(degrees), counts_south_or_west(self._title(role)))
            if at is not None and None not in sides:
                is_minus = np.isin(table.column(at), [*"SWsw"])
            if is_minus.any():
                self._assumed.append(f"{role}s {'south' if role == 'latitude' else 'west'}")
            signed.append(np.where(is_minus, -np.abs(degrees), degrees))
        return signed[0], signed[1]

    def _degrees(self, x: Floats, y: Floats, is_good: Mask) -> tuple[Floats, Floats]:
        places = np.array([x, y])[:, is_good]
        crs = self._settings.table_crs or self._crs_in_comment()
        sizes = np.abs(np.median(places, axis=1))
        if self._pair == "xy":
            spread = max(map(spread_of, places))
            are_degrees = sizes[0] <= 360 and sizes[1] <= 90 and spread < _WIDEST_DEG
            if are_degrees and crs and CRS(crs).is_projected and not self._is_ours:
                raise InputError(
                    f"{self._path} has positions such as {places[0, 0]:.10g}, {places[1, 0]:.10g}, "
                    f"which look like degrees and not {CRS(crs).name}. Empty the Table CRS "
                    "(--table-crs)."
                )
            if are_degrees and not crs:
                self._assumed.append("x and y taken for longitude and latitude")
                return x, y
            if not (crs := crs or self._settings.crs):
                raise InputError(
                    f"{self._path} has positions such as {places[0, 0]:.10g}, {places[1, 0]:.10g}, "
                    "which are not degrees. Give their Table CRS (--table-crs), such as EPSG:32632."
                )
            return self._from_grid(CRS(crs), *np.median(places, axis=1)).transform(x, y)
        if sizes.max() > E7_FROM / 100 and not np.any(places % 1):
            self._assumed.append("degrees × 1e7")
            x, y, sizes = x / 1e7, y / 1e7, sizes / 1e7
        if sizes[0] > 360 or sizes[1] > 90:
            raise InputError(
                f"{self._path} has a latitude of {places[1, 0]:.10g} and a longitude of "
                f"{places[0, 0]:.10g}, which is no place in degrees. Set {COLUMNS_SETTING} if "
                "they are swapped, or are x and y."
            )
        if crs and CRS(crs).is_geographic:
            self._assumed.append(f"positions in {CRS(crs).name}")
            return Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform(x, y)
        return x, y

    def _from_grid(self, crs: CRS, x: float, y: float) -> Transformer:
        """Many surveyors write the northing first, and some call it x."""
        to_degrees = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        if not is_meant_for(crs, *to_degrees.transform(x, y)):
            if is_meant_for(crs, *to_degrees.transform(y, x)) and not self._is_ours:
                roles = self._roles | {"x": self._roles["y"], "y": self._roles["x"]}
                swapped = ",".join(f"{role}={roles[role] + 1}" for role in ("x", "y", self._value))
                raise InputError(
                    f"{self._path} lies far outside {crs.name}, unless its x and y are swapped. "
                    f"Check the Table CRS (--table-crs), or set {COLUMNS_SETTING} to {swapped}."
                )
            self._warnings.append(
                f"{self._path.name} was read in {crs.name}, which is meant for another part of "
                "the world. Check the Table CRS (--table-crs)."
            )
        self._assumed.append(f"positions in {crs.name}")
        self._is_grid_in_feet = "foot" in crs.axis_info[0].unit_name.lower()
        return to_degrees

    def _crs_in_comment(self) -> str | None:
        noted = comments_of(self._table).get("crs")
        try:
            return Settings(table_crs=noted).table_crs
        except SettingError:
            raise InputError(
                f"{self._path} names the CRS {str(noted)[:40]!r}, which is not known on the "
                "globe. Give the Table CRS (--table-crs)."
            ) from None

    def _down_m(self, values: Floats, is_good: Mask) -> Floats:
        # No echo is written as 0, −1 or the like, and may fill most rows. It must not set the sign.
        known, unit = values[is_good], self._settings.depth_unit
        sides = known[known > 0], known[known < 0]
        echoes = max(sides, key=lambda side: (len(np.unique(side)), len(side)))
        usual = np.median(echoes) if len(echoes) else 0.0
        if unit == "auto":
            written = self._written_units()
            if self._is_grid_in_feet and not (written or self._is_ours):
                raise InputError(
                    f"The {self._value}s of {self._path} have no unit, and its x and y are in "
                    "feet. Set the Depth unit (--depth-unit)."
                )
            may_be_centimetres = abs(usual) > _LARGEST_WHOLE_M and not np.any(values[is_good] % 1)
            if len(written) > 1 or (not written and may_be_centimetres and self._value == "depth"):
                cause = " and ".join(sorted(written)) or f"no unit, and are about {usual:g}"
                raise InputError(
                    f"The {self._value}s of {self._path} have {cause}. Set the Depth unit "
                    "(--depth-unit)."
                )
            unit = next(iter(written), "")
        self._assumed.append(f"{self._value}s in {unit or 'm'}")
        if not (unit or self._is_ours):
            self._warnings.append(
                f"The {self._value}s of {self._path.name} were read in m, as no unit is given. If "
                "that is wrong, set the Depth unit (--depth-unit)."
            )
        metres = values * METRES_IN[unit or "m"]
        if self._value == "depth" and usual < 0:
            self._warnings.append(
                f"The depths of {self._path.name} are negative, so their sign was reversed. If "
                f"they are elevations, say so in {COLUMNS_SETTING}."
            )
        return -metres if self._value == "elevation" or usual < 0 else metres

    def _written_units(self) -> set[str]:
        """Returns the units after the values, in their title, or in a column or a comment."""
        table, texts = self._table, {self._title(self._value)}
        texts |= {text for key, text in comments_of(table).items() if _UNIT_TITLE.fullmatch(key)}
        for at, title in enumerate(table.titles):
            if _UNIT_TITLE.fullmatch(title):
                texts |= {*table.sample(at)}
        behind = units_in(table.column(self._roles[self._value]))
        return behind | {unit for text in texts if (unit := unit_of(text))}

    def _vertical_reference(self) -> tuple[VerticalReference, Floats]:
        """Returns what heights count from, and the height that each row is measured down from."""
        settings, level = self._settings, np.zeros(len(self._table.rows))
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
            return np.full(len(self._table.rows), np.nan)
        values = self._numbers("confidence")
        is_share = "%" not in self._title("confidence") and not np.any(values > 1)
        self._assumed.append(self._named("confidence") + (", from 0 to 1" if is_share else ""))
        return values * 100 if is_share else values
