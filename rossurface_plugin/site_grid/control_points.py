"""Reads a table of control points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from ..errors import InputError
from ..kernel import Floats
from ..text.encoding import decoded
from ..text.numbers import METRES_IN, decimal_mark, is_number, numbers
from ..text.table import COMMENT, TextTable, cells_of, find_table, lines_of
from ..text.titles import columns_named, counts_south_or_west, unit_of, words_of

_MOST_POINTS = 1000
_SITE_WORDS = {"site", "local"}
_NAME_WORDS = {"name", "id", "point", "pt", "station", "no", "number"}
_LETTERS = {"x": "e", "y": "n", "elevation": "h"}
_EXAMPLE = "name, latitude, longitude, site_x, site_y"


@dataclass(frozen=True)
class ControlPoints:
    names: list[str]
    degrees: Floats  # longitude and latitude, on WGS 84
    site_xy: Floats  # in the site's unit
    stated_unit: str | None  # of x and y, if their titles give one
    survey_heights_m: Floats | None  # these two come together
    site_heights: Floats | None
    site_height_m: float | None  # the size of their unit, if their title gives one
    has_unused_heights: bool
    crs: str  # that their measured places were given in; empty for degrees on WGS 84


def read_control_points(name: str, data: bytes) -> ControlPoints:
    table = find_table(lines_of(decoded(data)), _has_four_numbers, _header)
    if table is None or not table.has_header:
        raise InputError(f"{name} is no table of control points. Give it the columns {_EXAMPLE}.")
    if len(table.rows) > _MOST_POINTS:
        raise InputError(f"{name} has over {_MOST_POINTS:,} rows. Give only the control points.")
    columns = _Columns(name, table)
    degrees, site = columns.degrees(), columns.site_pair()
    survey_z = columns.find("elevation", wanted={"survey"})
    site_z = columns.find("elevation", wanted=_SITE_WORDS)
    survey_heights_m = site_heights = site_height_m = None
    if survey_z is not None and site_z is not None:
        survey_heights_m = columns.values(survey_z, may_be_empty=True)
        survey_heights_m *= METRES_IN[unit_of(table.titles[survey_z]) or "m"]
        site_heights = columns.values(site_z, may_be_empty=True)
        site_height_m = METRES_IN.get(unit_of(table.titles[site_z]) or "")
    return ControlPoints(
        columns.names,
        degrees,
        np.column_stack([columns.values(at) for at in site]),
        unit_of(table.titles[site[0]]),
        survey_heights_m,
        site_heights,
        site_height_m,
        has_unused_heights=site_heights is None and bool(columns.all_named("elevation")),
        crs=columns.crs,
    )


class _Columns:
    def __init__(self, name: str, table: TextTable) -> None:
        self._name, self._table, self.crs = name, table, ""
        self._words = [set(words_of(title)) for title in table.titles]
        named = [at for at, words in enumerate(self._words) if words & _NAME_WORDS]
        given = table.column(named[0]) if named else [""] * len(table.rows)
        self.names = [text[:40] or str(number) for number, text in enumerate(given, 1)]
        for point, row in zip(self.names, table.rows, strict=True):
            if any(row[table.width :]):
                raise InputError(f"Point {point} of {name} has more values than there are titles.")

    def all_named(self, role: str) -> list[int]:
        titles, letter = self._table.titles, _LETTERS.get(role)
        return [
            at
            for at, title in enumerate(titles)
            if columns_named(role, [title]) or letter in self._words[at]
        ]

    def find(
        self, role: str, wanted: set[str] | None = None, unwanted: set[str] | None = None
    ) -> int | None:
        found = [
            at
            for at in self.all_named(role)
            if (not wanted or self._words[at] & wanted)
            and not self._words[at] & (unwanted or set())
            if role not in ("x", "y")
            or not self._words[at] & {"lat", "latitude", "lon", "longitude"}
        ]
        if len(found) > 1:
            titles = " and ".join(repr(self._table.titles[at][:40]) for at in found[:2])
            raise InputError(
                f"{self._name} has both {titles}. Put the word site in the titles of the site's "
                f"own coordinates, as in {_EXAMPLE}."
            )
        return found[0] if found else None

    def site_pair(self) -> tuple[int, int]:
        """Beside a latitude and a longitude, a plain x and y are the site's."""
        x, y = (self.find(role, _SITE_WORDS) for role in "xy")
        if x is None and y is None and self.find("latitude") is not None:
            x, y = map(self.find, "xy")
        if x is None or y is None:
            raise self._missing("the site's x and y")
        return x, y

    def degrees(self) -> Floats:
        longitude, latitude = self.find("longitude"), self.find("latitude")
        if longitude is None or latitude is None:
            places = self._from_grid()
        else:
            places = np.column_stack([self._angles(longitude), self._angles(latitude)])
        is_off = ~(np.abs(places) <= (360, 90)).all(axis=1)
        if is_off.any():
            point = self.names[is_off.argmax()]
            raise InputError(f"Point {point} of {self._name} is not on the Earth. Check its row.")
        return places

    def values(self, at: int, are_angles: bool = False, may_be_empty: bool = False) -> Floats:
        table, cells = self._table, self._table.column(at)
        mark = decimal_mark(cells) or decimal_mark(cell for row in table.rows for cell in row)
        values = numbers(cells, mark or ".", are_angles)
        for point, cell, value in zip(self.names, cells, values, strict=True):
            if not abs(value) < 1e9 and (cell or not may_be_empty):
                raise InputError(
                    f"Point {point} of {self._name} has {cell[:40]!r} under "
                    f"{table.titles[at][:40]!r}. Enter a number, or remove the row."
                )
        return values

    def _angles(self, at: int) -> Floats:
        angles = self.values(at, are_angles=True)
        return -np.abs(angles) if counts_south_or_west(self._table.titles[at]) else angles

    def _from_grid(self) -> Floats:
        x, y = (self.find(role, unwanted=_SITE_WORDS) for role in "xy")
        if x is None or y is None:
            raise self._missing("a latitude and a longitude")
        try:
            crs = CRS(self._table.note("crs")).to_2d()
            move = Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform
        except ProjError:
            raise InputError(
                f"{self._name} does not say which CRS its eastings and northings are in. Put a "
                "line such as CRS: EPSG:25832 above the titles."
            ) from None
        self.crs = crs.to_wkt()
        return np.column_stack(move(self.values(x).tolist(), self.values(y).tolist()))

    def _missing(self, what: str) -> InputError:
        return InputError(f"{self._name} lacks {what}. Give it the columns {_EXAMPLE}.")


def _has_four_numbers(row: list[str]) -> bool:
    return sum(map(is_number, row)) >= 4


def _header(above: Sequence[str], separator: str, _: int) -> tuple[list[str], int]:
    """The rows start right under the titles, so that a faulty first row is not passed over."""
    for at, line in reversed(list(enumerate(above))):
        titles = cells_of(COMMENT.sub("", line), separator)
        is_wide = sum(map(bool, titles)) >= 4 and not any(map(is_number, titles))
        if is_wide and (columns_named("latitude", titles) or columns_named("y", titles)):
            return titles, at + 1
    return [], len(above)
