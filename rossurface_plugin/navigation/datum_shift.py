"""The horizontal datum shift between a CRS and WGS 84, and whether it is good enough."""

import math
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pyproj import CRS, Geod, Transformer, datadir, network
from pyproj.exceptions import ProjError
from pyproj.transformer import AreaOfInterest, TransformerGroup

from ..errors import DatumShiftError

DEGREES = "EPSG:4326"
PLAIN_GPS_M = 3.7  # at 95 %
_USUAL_TOLERANCE_M = 1.0  # EPSG rates hardly any shift to WGS 84 better than this
_BALLPARK_M = 1000.0  # an old datum lies up to about this far from WGS 84
_GEOCENTRIC_M = 3.0  # plates have moved no modern datum farther from WGS 84
_NO_MOVE_M = 0.01
_WGS84 = Geod(ellps="WGS84")

Place = tuple[float, float]  # longitude and latitude


@dataclass(frozen=True)
class DatumShift:
    """The best shift that is installed for one CRS at one place."""

    datum: str
    name: str = ""  # empty if none is known
    stated_m: float | None = None
    moves_m: float = math.inf  # how far it moves a position, on an ellipsoid like WGS 84's
    better_m: float | None = None  # the accuracy of a shift whose grids are not installed
    grid_urls: tuple[str, ...] = ()

    @property
    def error_m(self) -> float:
        """RTK corrections come in the country's geocentric datum, so that needs no shift.

        A shift with no stated accuracy is the CRS's own TOWGS84, which its author has chosen.
        """
        if self.moves_m < _GEOCENTRIC_M:
            return 0.0
        return (self.stated_m or 0.0) if self.name else _BALLPARK_M

    @property
    def remark(self) -> str:
        if self.moves_m < _NO_MOVE_M:
            return f"{self.datum} is taken to be the same as WGS 84, so no position was shifted."
        if not self.name:
            return f"No datum shift to {self.datum} is known, so positions may be far off."
        rating = f"is good to {self.stated_m:g} m" if self.stated_m else "states no accuracy"
        return f"The datum shift {self.name} {rating}."

    @property
    def grid_advice(self) -> str:
        urls = " and ".join(self.grid_urls)
        return f"For that one, save {urls} in the folder {grid_folder()}." if urls else ""


@dataclass(frozen=True)
class PositionDatums:
    """The CRSs that a survey's positions were measured in. Its grid may have another one."""

    crss: Mapping[str, str] = field(default_factory=dict)  # the name of an input, by its CRS
    error_m: float = 0.0  # of the positions, at 95 %; 0 if it is not known

    def shifts_to(self, crs: CRS | str, place: Place) -> list[DatumShift]:
        """A shift that brought positions in is undone by the same shift on the way out."""
        others = [each for each in map(CRS, self.crss) if not _has_same_datum(each, CRS(crs))]
        if not others:
            return []
        found = (shift_of(each, place) for each in (CRS(crs), *others))
        return list(dict.fromkeys(filter(None, found)))

    def check(self, what: str, crs: CRS | str, place: Place, tolerance_m: float | None) -> None:
        """Raises DatumShiftError if `what`, which is in `crs`, would not meet the positions."""
        shifts = self.shifts_to(crs, place)
        worst = max(shifts, key=lambda each: each.error_m, default=None)
        if not worst or worst.error_m <= (tolerance_m or max(_USUAL_TOLERANCE_M, self.error_m)):
            return
        own, name = next(
            (CRS(own), name)
            for own, name in self.crss.items()
            if not _has_same_datum(CRS(own), CRS(crs))
        )
        cause = f"{what} is on the datum {_datum_name(CRS(crs))}, and {name} on {_datum_name(own)}."
        cause += f" {worst.remark}"
        if worst.grid_urls:
            cause += f" A shift that is good to {worst.better_m:g} m needs a grid."
        remedy = (
            f"{worst.grid_advice} To accept an error of {worst.error_m:g} m, set the CRS tolerance "
            f"(--crs-tolerance) to {worst.error_m:g}."
        )
        raise DatumShiftError(cause, remedy.strip(), worst.error_m, worst.grid_urls)


OF_A_PLAIN_GPS = PositionDatums({DEGREES: "the GPS"}, PLAIN_GPS_M)


def shift_of(crs: CRS, place: Place) -> DatumShift | None:
    """Returns None for a CRS that is on WGS 84, or on no datum of the Earth."""
    crs = crs.to_2d()
    if not (geodetic := crs.geodetic_crs) or _has_same_datum(crs, CRS(DEGREES)):
        return None
    try:
        group = installed_group(CRS(DEGREES), crs, place)
        best = group.transformers[0]
        shifted = Transformer.from_crs(crs, geodetic, always_xy=True).transform(
            *best.transform(*place)
        )
    except (ProjError, IndexError):
        return DatumShift(_datum_name(crs))
    steps = [each.name for each in best.operations or () if each.type_name != "Conversion"]
    name = " + ".join(steps) or best.description
    name = "" if "ballpark" in name.lower() else name.replace("Inverse of ", "")
    stated_m = best.accuracy if best.accuracy > 0 else None
    ellipsoid = geodetic.ellipsoid
    axes_m = (ellipsoid.semi_major_metre, ellipsoid.semi_minor_metre) if ellipsoid else (0, 0)
    is_like_wgs84 = math.dist(axes_m, (_WGS84.a, _WGS84.b)) < 1
    moves_m = _WGS84.inv(*place, *shifted)[2] if is_like_wgs84 else math.inf
    for other in group.unavailable_operations:
        urls = tuple(grid.url for grid in other.grids if not grid.available)
        if all(urls) and 0 < other.accuracy < (stated_m or math.inf):
            return DatumShift(_datum_name(crs), name, stated_m, moves_m, other.accuracy, urls)
    return DatumShift(_datum_name(crs), name, stated_m, moves_m)


def installed_group(source: CRS, target: CRS, place: Place | None) -> TransformerGroup:
    """Returns the transformations for this place, with the best one first."""
    area = AreaOfInterest(*place, *place) if place else None
    with _offline(), warnings.catch_warnings(action="ignore", category=UserWarning):
        return TransformerGroup(source, target, always_xy=True, area_of_interest=area)


def installed_transformer(source: CRS | str, target: CRS | str) -> Transformer:
    with _offline():
        return Transformer.from_crs(source, target, always_xy=True)


def place_of(crs: CRS | str, x: float, y: float) -> Place:
    longitude, latitude = installed_transformer(crs, DEGREES).transform(x, y)
    return math.remainder(longitude, 360) if math.isfinite(longitude) else longitude, latitude


def grid_folder() -> Path:
    """Returns the folder in which both PROJ and QGIS find the user's grids."""
    return Path(datadir.get_user_data_dir())


def grid_folders() -> list[Path]:
    return [*map(Path, datadir.get_data_dir().split(os.pathsep)), grid_folder()]


@contextmanager
def _offline() -> Iterator[None]:
    """Online, PROJ would pick a grid that it cannot fetch on a shore."""
    was_online = network.is_network_enabled()
    network.set_network_enabled(False)
    try:
        yield
    finally:
        network.set_network_enabled(was_online)


def _datum_name(crs: CRS) -> str:
    return str((crs.to_2d().geodetic_crs or crs).name)


def _has_same_datum(one: CRS, other: CRS) -> bool:
    first, second = one.to_2d().geodetic_crs, other.to_2d().geodetic_crs
    # The first test spares a slow search of PROJ's database.
    return bool(first and second and (first == second or first.datum == second.datum))
