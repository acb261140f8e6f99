"""Fits a shift, a rotation and a scale to control points, and states them as a CRS."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from pyproj import CRS, Proj

from ..errors import InputError
from ..units import FOOT, METRE, UNITS, LengthUnit
from .control_points import ControlPoints, read_control_points

_AZIMUTH_DEG = 45  # of the projection's central line; PROJ is inexact at 0 and at 90
_MOST_SCALE_ERROR = 0.01
_LEAST_SPAN_M, _MOST_SPAN_M = 5.0, 100_000.0
_DOUBTFUL_M, _WRONG_M = 0.1, 5.0  # a point's residual


@dataclass(frozen=True)
class Residual:
    """The site's coordinates of a control point, minus where the fit puts it."""

    name: str
    longitude: float
    latitude: float
    x_m: float
    y_m: float
    z_m: float | None

    @property
    def distance_m(self) -> float:
        return math.hypot(self.x_m, self.y_m)


@dataclass(frozen=True)
class SiteGrid:
    name: str
    wkt: str
    unit: LengthUnit
    rotation_deg: float  # the true bearing of the grid's north
    scale: float
    height_shift_m: float | None  # the site's heights minus the survey's
    residuals: tuple[Residual, ...]
    warnings: tuple[str, ...]
    control_crs: str  # that the control points were measured in; empty for degrees on WGS 84

    @property
    def rms_m(self) -> float:
        return math.sqrt(np.mean([each.distance_m**2 for each in self.residuals]))

    @property
    def summary(self) -> str:
        text = (
            f"The site grid is in {self.unit.plural}, and fits {len(self.residuals)} points to "
            f"{self.unit.length_text(self.rms_m, 3)} RMS. Its north is at "
            f"{round(self.rotation_deg, 4) % 360:.4f}° true, and its scale is {self.scale:.6f}."
        )
        if self.height_shift_m is not None:
            shift = self.unit.length(self.height_shift_m)
            text += f" Heights are shifted by {shift:+z.3f} {self.unit.symbol}."
        return text

    def residual_rows(self) -> list[list[str]]:
        """Returns each point's name and its residuals in x, y and z, in the site's unit."""

        def text(value_m: float | None) -> str:
            return "" if value_m is None else f"{self.unit.length(value_m):+z.3f}"

        return [[each.name, *map(text, (each.x_m, each.y_m, each.z_m))] for each in self.residuals]

    def lines(self) -> list[str]:
        axes = "xy" if self.height_shift_m is None else "xyz"
        rows = [["Residuals", *(f"{axis} ({self.unit.symbol})" for axis in axes)]]
        rows += self.residual_rows()
        width = max(len(row[0]) for row in rows)
        table = (row[0].ljust(width) + "".join(each.rjust(9) for each in row[1:]) for row in rows)
        return [self.summary, *(f"  {line}".rstrip() for line in table)]


@lru_cache(8)
def site_grid_of(name: str, data: bytes, units: str | None = None) -> SiteGrid:
    """No fit can tell the two feet apart, so `units` may choose one."""
    points = read_control_points(name, data)
    if len(points.names) < 2:
        raise InputError(f"{name} has one control point. A site grid needs two, and better three.")
    projection = _projection_around(points)
    measured = _as_complex(np.column_stack(Proj(projection)(*points.degrees.T)))
    if not _LEAST_SPAN_M <= (span_m := 2 * np.abs(measured).max()) <= _MOST_SPAN_M:
        raise InputError(
            f"The control points of {name} must span from {_LEAST_SPAN_M:g} m to "
            f"{_MOST_SPAN_M / 1000:g} km, and span {span_m:,.0f} m. Check their positions."
        )
    factor, origin, misses = _similarity(measured, _as_complex(points.site_xy))
    _check_not_mirrored(name, measured, points, misses)
    unit = _unit_of(name, abs(factor), points.stated_unit, units)
    shift_m, misses_z_m = _height_shift(points, unit)
    residuals = tuple(
        Residual(point, place[0], place[1], miss.real, miss.imag, z_m)
        for point, place, miss, z_m in zip(
            points.names,
            points.degrees.tolist(),
            (misses * unit.metres).tolist(),
            misses_z_m,
            strict=True,
        )
    )
    rotation_deg, scale = math.degrees(np.angle(factor)), abs(factor) * unit.metres
    projection |= {"gamma": (_AZIMUTH_DEG - rotation_deg) % 360, "k": scale, "units": unit.key}
    projection |= {"x_0": origin.real * unit.metres, "y_0": origin.imag * unit.metres}
    crs = CRS(CRS(projection).to_json_dict() | {"name": "Site grid"})
    warnings = _warnings(name, points, residuals, unit)
    fit = unit, rotation_deg, scale, shift_m, residuals
    return SiteGrid(name, crs.to_wkt(), *fit, warnings, points.crs)


def _projection_around(points: ControlPoints) -> dict[str, Any]:
    """An oblique Mercator is the one standard projection that can be turned by any angle."""
    longitude = np.angle(np.exp(1j * np.radians(points.degrees[:, 0])).mean(), deg=True)
    centre = {"lonc": float(longitude), "lat_0": float(points.degrees[:, 1].mean())}
    if abs(centre["lat_0"]) > 89:
        raise InputError("A site grid cannot lie at a pole. Use an Export CRS (--out-crs).")
    return {
        "proj": "omerc",
        "datum": "WGS84",
        "alpha": _AZIMUTH_DEG,
        "gamma": _AZIMUTH_DEG,
    } | centre


def _as_complex(xy: Any) -> Any:
    return xy[:, 0] + 1j * xy[:, 1]


def _similarity(measured: Any, site: Any) -> tuple[complex, complex, Any]:
    """Solves site = factor × measured + origin by least squares, and also returns the misses."""
    design = np.column_stack([measured, np.ones(len(measured))])
    factor, origin = np.linalg.lstsq(design, site, rcond=None)[0].tolist()
    return factor, origin, site - (factor * measured + origin)


def _check_not_mirrored(name: str, measured: Any, points: ControlPoints, misses: Any) -> None:
    swapped = _similarity(measured, _as_complex(points.site_xy[:, ::-1]))[2]
    if np.abs(misses).max() > max(5 * np.abs(swapped).max(), _DOUBTFUL_M):
        raise InputError(
            f"The points of {name} fit only as a mirror image. Check whether x and y, or the "
            "latitude and the longitude, are swapped, or whether a minus sign is missing."
        )


def _unit_of(name: str, units_in_metre: float, stated: str | None, key: str | None) -> LengthUnit:
    feet = UNITS[key] if key and key != METRE.key else FOOT
    possible = {"m": METRE, "ft": feet}
    for word, unit in possible.items():
        if stated in (None, word) and abs(units_in_metre * unit.metres - 1) <= _MOST_SCALE_ERROR:
            return unit
    expected = "neither metres nor feet" if stated is None else f"not the {stated} of its title"
    raise InputError(
        f"A metre on the ground is {units_in_metre:.4g} units in the site grid of {name}, which "
        f"is {expected}. Check each point's row."
    )


def _height_shift(points: ControlPoints, unit: LengthUnit) -> tuple[float | None, list[Any]]:
    if points.site_heights is not None and points.survey_heights_m is not None:
        site_m = points.site_heights * (points.site_height_m or unit.metres)
        if np.isfinite(shifts_m := site_m - points.survey_heights_m).any():
            shift_m = float(np.nanmean(shifts_m))
            return shift_m, [None if math.isnan(z) else z - shift_m for z in shifts_m.tolist()]
    return None, [None] * len(points.names)


def _warnings(
    name: str, points: ControlPoints, residuals: tuple[Residual, ...], unit: LengthUnit
) -> tuple[str, ...]:
    """Raises instead if a point is too far off for any receiver."""
    misses_m = [max(each.distance_m, abs(each.z_m or 0)) for each in residuals]
    worst_m, warnings = max(misses_m), []
    if worst_m > _DOUBTFUL_M:
        text = (
            f"Point {residuals[misses_m.index(worst_m)].name} of {name} misses the fit by "
            f"{unit.length_text(worst_m)}. Check the control points, or remove the wrong one."
        )
        if worst_m > _WRONG_M:
            raise InputError(text)
        warnings.append(text)
    if len(residuals) == 2:
        warnings.append(
            f"Any two points fit, so a mistake in {name} would not show. Add a third point."
        )
    if points.has_unused_heights:
        warnings.append(
            f"The heights in {name} were not used. To shift the heights, give both the columns "
            "survey_height and site_height."
        )
    return tuple(warnings)
