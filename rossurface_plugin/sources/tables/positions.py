"""Turns a table's positions, in any of the ways that loggers write them, into degrees."""

import math
import re
from itertools import zip_longest

import numpy as np
from pyproj import CRS

from ...errors import InputError, SettingError
from ...kernel import Floats
from ...navigation.datum_shift import DEGREES, installed_transformer
from ...navigation.projection import is_meant_for
from ...settings import Settings
from ...text.columns import Columns, Mask
from ...text.titles import counts_south_or_west
from .layout import COLUMNS_SETTING, Layout
from .untitled import spread_of

_FORMAT_SETTING = "Position format (--position-format)"
_DEGREES_IN = {"e7": 1e7, "e6": 1e6, "semicircles": 2**31 / 180}
_PHRASES = {
    "e7": "degrees × 1e7",
    "e6": "degrees × 1e6",
    "semicircles": "positions in semicircles",
    "ddmm": "positions as ddmm.mmm",
    "ddmmss": "positions as ddmmss.s",
    "lowrance": "positions in Lowrance's Mercator",
}
_IN_TITLES = {
    "semicircles": r"semi.?circle|^position_lat$",  # the latter is the name in Garmin's FIT
    "ddmmss": r"dd.?mm.?ss",
    "e6": r"e-?6|micro",
    "e7": r"e-?7|^(dpth|gps|pos)\W?lat|^lat.* lng",  # the latter two are ArduPilot's names
}
_POLAR_RADIUS_M = 6356752.3142  # Lowrance projects from a sphere of this size
_WIDEST_DEG, _LEAST_SCALED, _SAMPLE_ROWS = 2.0, 2.1e5, 20_000
_FALSE_EASTING_M, _ZONE_M = 500_000, 1_000_000


def hemisphere_columns(layout: Layout) -> list[int]:
    """Returns the column of E or W and the column of N or S, if the table has both."""
    if layout.pair == ("x", "y"):
        return []
    rows = layout.sample.rows
    some = rows[:: 1 + len(rows) // 1000]
    seen = [{cell.upper() for cell in each if cell} for each in zip_longest(*some)]
    found = [
        [at for at in layout.unused() if at < len(seen) and seen[at] and seen[at] <= {*letters}]
        for letters in ("EW", "NS")
    ]
    return [each[0] for each in found] if all(found) else []


def to_degrees(layout: Layout, columns: Columns, is_known: Mask) -> tuple[Floats, Floats]:
    """Returns longitudes and latitudes. The rows in `is_known` decide how they are written."""
    x, y = (columns.numbers[layout.roles[role]] for role in layout.pair)
    if layout.pair != ("x", "y"):
        x, y = _signed(layout, columns, x, y)
    rows = np.flatnonzero(is_known)
    rows = rows[:: 1 + len(rows) // _SAMPLE_ROWS]
    places, form = np.array([x[rows], y[rows]]), layout.settings.position_format
    crs = layout.settings.table_crs or _crs_in_comment(layout)
    if form == "auto" and layout.pair == ("x", "y"):
        form = _form_of_x_and_y(layout, places, crs)
        if not form:
            return _from_grid(layout, CRS(crs or layout.settings.crs), x, y, places)
    elif form == "auto":
        form = _form_of_angles(layout, places)
    layout.chosen["position_format"] = form
    layout.assumed += [_PHRASES[form]] if form in _PHRASES else []
    east, north = np.abs(np.median(_decoded(form, *places), axis=1))
    if not (east <= 360 and north <= 90):
        raise InputError(
            f"{layout.path} has a latitude of {places[1, 0]:.10g} and a longitude of "
            f"{places[0, 0]:.10g}, which is no place in degrees. Set {COLUMNS_SETTING} if they are "
            f"swapped, or are x and y. Or set the {_FORMAT_SETTING}."
        )
    x, y = _decoded(form, x, y)
    layout.chosen["table_crs"] = "EPSG:4326"
    if crs and CRS(crs).is_geographic:
        layout.chosen["table_crs"] = crs
        layout.assumed.append(f"positions in {CRS(crs).name}")
        layout.crs = "" if CRS(crs) == CRS(DEGREES) else crs
        return installed_transformer(crs, DEGREES).transform(x, y)
    return x, y


def _signed(layout: Layout, columns: Columns, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The hemispheres may stand in the titles, or in two columns of their own."""
    signed = []
    for role, degrees, at in zip_longest(layout.pair, (x, y), hemisphere_columns(layout)):
        is_minus = np.array(counts_south_or_west(layout.title(role)))
        if at is not None:
            is_minus = columns.texts[at].is_among("sw")
        if is_minus.any():
            layout.assumed.append(f"{role}s {'south' if role == 'latitude' else 'west'}")
            degrees = np.where(is_minus, -np.abs(degrees), degrees)
        signed.append(degrees)
    return signed[0], signed[1]


def _decoded(form: str, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    if form in _DEGREES_IN:
        return x / _DEGREES_IN[form], y / _DEGREES_IN[form]
    with np.errstate(all="ignore"):
        if form == "lowrance":
            north_rad = np.arctan(np.sinh(y / _POLAR_RADIUS_M))
            return np.degrees(x / _POLAR_RADIUS_M), np.degrees(north_rad)
        if form in ("ddmm", "ddmmss"):
            return _sexagesimal(x, form), _sexagesimal(y, form)
    return x, y


def _sexagesimal(written: Floats, form: str) -> Floats:
    """Returns NaN where the minutes or the seconds are over 60."""
    whole, part = np.divmod(np.abs(written), 100)
    if form == "ddmmss":
        whole, minutes = np.divmod(whole, 100)
        part = np.where(part <= 60, minutes + part / 60, np.nan)
    return np.where(part <= 60, np.sign(written) * (whole + part / 60), np.nan)


def _form_of_angles(layout: Layout, places: Floats) -> str:
    east, north = np.abs(np.median(places, axis=1))
    titles = [layout.title("latitude"), f"{layout.title('latitude')} {layout.title('longitude')}"]
    named = [
        form
        for form, pattern in _IN_TITLES.items()
        if any(re.search(pattern, title, re.IGNORECASE) for title in titles)
    ]
    if max(east, north) > _LEAST_SCALED and not np.any(places % 1):
        return next((form for form in named if form in _DEGREES_IN), "") or _scale(layout, places)
    fitting = [
        form
        for form, farthest in (("ddmm", 9000), ("ddmmss", 900_000))
        if north <= farthest and np.isfinite(_decoded(form, *places)).mean() > 0.98
    ]
    if max(east, north) <= 360 or not fitting:
        return "degrees"
    if "ddmmss" in named and "ddmmss" in fitting:
        return "ddmmss"
    if "ddmm" not in fitting:  # a grid's metres may fit this form by chance
        raise InputError(
            f"{layout.path} has a latitude of {places[1, 0]:.10g}, which is no place in degrees. "
            f"If it is ddmmss.s, set the {_FORMAT_SETTING} to ddmmss. If it is a northing, name x "
            f"and y in {COLUMNS_SETTING}."
        )
    return "ddmm"


def _scale(layout: Layout, places: Floats) -> str:
    """Whole numbers do not show their scale, unless they are too large for all others."""
    east, north = np.abs(np.median(places, axis=1))
    if north > 90e7 or east > 180e7:
        return "semicircles"
    if north <= 90e6 and east <= 180e6:
        raise InputError(
            f"{layout.path} has a latitude of {places[1, 0]:.10g} and a longitude of "
            f"{places[0, 0]:.10g}, whose scale is not known. Set the {_FORMAT_SETTING} to e7, e6, "
            f"semicircles or lowrance. If they are x and y, set {COLUMNS_SETTING}."
        )
    longitude, latitude = places[:, 0] / 1e7
    layout.warnings.append(
        f"The positions of {layout.path.name} were read as degrees × 1e7, near {latitude:.3f}, "
        f"{longitude:.3f}. If they are a Garmin's semicircles, set the {_FORMAT_SETTING}."
    )
    return "e7"


def _form_of_x_and_y(layout: Layout, places: Floats, crs: str | None) -> str:
    """Returns "" for the coordinates of a CRS."""
    east, north = np.abs(np.median(places, axis=1))
    example = f"{layout.path} has positions such as {places[0, 0]:.10g}, {places[1, 0]:.10g}"
    are_degrees = east <= 360 and north <= 90 and max(map(spread_of, places)) < _WIDEST_DEG
    if are_degrees and crs and CRS(crs).is_projected and not layout.is_ours:
        raise InputError(
            f"{example}, which look like degrees and not {CRS(crs).name}. Empty the Table CRS "
            "(--table-crs)."
        )
    if are_degrees and not crs:
        layout.assumed.append("x and y taken for longitude and latitude")
        return "degrees"
    if re.fullmatch(r"(?i)position[ _]?x", layout.title("x")) and not np.any(places % 1):
        if not crs:
            return "lowrance"
        if "Mercator" in CRS(crs).name:
            raise InputError(
                f"{layout.path} has a Lowrance's titles, and a Lowrance's Mercator is up to 20 km "
                f"from {CRS(crs).name}. Empty the Table CRS (--table-crs)."
            )
    if not (crs or layout.settings.crs):
        zone = int(east // _ZONE_M)
        utm = (32600 + zone) if 10 <= zone <= 60 and north < 1e7 else 32632
        raise InputError(
            f"{example}, which are not degrees. Give their Table CRS (--table-crs), such as "
            f"EPSG:{utm}."
        )
    return ""


def _from_grid(
    layout: Layout, crs: CRS, x: Floats, y: Floats, places: Floats
) -> tuple[Floats, Floats]:
    """Many surveyors write the northing first, and some call it x."""
    to_degrees = installed_transformer(crs, DEGREES).transform
    east, north = np.median(places, axis=1)
    prefix_m, is_ours = _zone_prefix_m(crs, east, north), layout.is_ours
    if prefix_m:
        layout.assumed.append(f"the zone {prefix_m // _ZONE_M} taken off the eastings")
    elif not is_meant_for(crs, *(place := to_degrees(east, north))):
        swapped = to_degrees(north - _zone_prefix_m(crs, north, east), east)
        if is_meant_for(crs, *swapped) and not is_ours:
            roles = layout.roles | {"x": layout.roles["y"], "y": layout.roles["x"]}
            columns = ",".join(f"{role}={roles[role] + 1}" for role in ("x", "y", layout.value))
            raise InputError(
                f"{layout.path} lies far outside {crs.name}, unless its x and y are swapped. "
                f"Check the Table CRS (--table-crs), or set {COLUMNS_SETTING} to {columns}."
            )
        if _zones_of(crs) and east > 2 * _ZONE_M and not is_ours:
            raise InputError(
                f"{layout.path} has eastings such as {east:.0f}, with the zone prefix "
                f"{east // _ZONE_M:.0f}, which {crs.name} does not have. Give that zone's Table "
                "CRS (--table-crs)."
            )
        if all(map(math.isfinite, place)):
            layout.warnings.append(
                f"{layout.path.name} was read in {crs.name}, which is meant for another part of "
                "the world. Check the Table CRS (--table-crs)."
            )
    layout.chosen["table_crs"] = layout.crs = crs.to_string()
    layout.is_grid_in_feet = "foot" in crs.axis_info[0].unit_name.lower()
    layout.assumed.append(f"positions in {crs.name}")
    longitudes, latitudes = to_degrees(x - prefix_m, y)
    return longitudes, latitudes


def _zones_of(crs: CRS) -> set[int]:
    """Returns the numbers that may stand in front of an easting in a UTM or Gauss-Krüger zone."""
    plane = crs.sub_crs_list[0] if crs.is_compound else crs
    if not plane.is_projected or not (operation := plane.coordinate_operation):
        return set()
    values = {each.name: each.value for each in operation.params}
    meridian = float(values.get("Longitude of natural origin", 0.5))
    if values.get("False easting") != _FALSE_EASTING_M or meridian % 3:
        return set()
    if plane.utm_zone:
        zone = int(plane.utm_zone[:-1])
        return {zone, zone % 10}  # Brandenburg writes 3 for 33
    return {int(meridian % 360 // 3), int(meridian % 360 // 6) + 1}


def _zone_prefix_m(crs: CRS, east: float, north: float) -> int:
    zone = int(east // _ZONE_M)
    may_be_a_northing = zone < 10 and north < _ZONE_M
    return zone * _ZONE_M if zone in _zones_of(crs) and not may_be_a_northing else 0


def _crs_in_comment(layout: Layout) -> str | None:
    noted = layout.comments.get("crs")
    try:
        return Settings(table_crs=noted).table_crs
    except SettingError:
        raise InputError(
            f"{layout.path} names the CRS {str(noted)[:40]!r}, which is not known on the globe. "
            "Give the Table CRS (--table-crs)."
        ) from None
