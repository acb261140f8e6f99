"""Areas from GIS files, Mission Planner polygons and QGroundControl plans."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import InputError
from ..navigation.projection import WGS84
from .areas import MOST_AREAS, Area, make_area
from .neighbours import KEEP_OUT, ROLE_FIELD, among_neighbours, in_role, role_of
from .outlines import enclosed_by_paths, with_closed_rings
from .shapes import polygons
from .small_files import check_file, check_size, read_plan, read_rows

SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip", ".kml", ".kmz", ".poly", ".plan")
NAME_FIELDS = ("name", "title", "label")
_CIRCLE_SIDES = 64
_FILE_ERRORS = zipfile.BadZipFile, NotImplementedError, OSError, ValueError


def read_areas(path: Path | str, names: Sequence[str] = ()) -> list[Area]:
    """Returns the named areas, or all of the file's areas if no names are given."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path} is not an area file. Use one of {', '.join(SUFFIXES)}.")
    check_file(path)
    reader = {".poly": _read_poly, ".plan": _read_plan}.get(suffix, _read_gis)
    areas = with_distinct_names(list(reader(path)))
    if not areas:
        wanted = "Survey item or inclusion fence" if suffix == ".plan" else "polygon or closed path"
        raise InputError(f"{path} holds no {wanted}.")
    known = [area.name for area in areas]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{path} has no area {unknown[0]!r}: it has {', '.join(known[:20])}.")
    named = (area for area in areas if area.name in names)
    return [replace(area, is_fence=False, is_island=False) for area in named] or areas


def with_distinct_names(areas: list[Area]) -> list[Area]:
    typed, distinct = {area.name for area in areas}, dict[str, Area]()
    for area in areas:
        numbered = (f"{area.name} ({number})" for number in count(2))
        free = (each for each in numbered if each not in typed and each not in distinct)
        name = next(free) if area.name in distinct else area.name
        distinct[name] = replace(area, name=name)
    return list(distinct.values())


def area_name(typed: object, number: int) -> str:
    text = " ".join(typed.split())[:60] if isinstance(typed, str) else ""
    return text or f"Area {number}"


def area_from_wkb(name: str, wkb: bytes, crs: str) -> Area | None:
    try:
        shape = shapely.from_wkb(wkb)
    except (shapely.errors.GEOSException, NotImplementedError):
        try:
            shape = with_closed_rings(wkb)
        except ValueError:
            raise InputError(f"{name} is not a polygon. A ring needs three corners.") from None
    return make_area(name, shape, crs) if polygons(shape) else None


def _read_gis(path: Path) -> Iterator[Area]:
    """In Google Earth, people draw a shore as a path too. Elsewhere, paths may be contours."""
    if path.suffix.lower() in (".kml", ".kmz"):
        yield from _gis_areas(path, with_paths=True)
    else:
        yield from _gis_areas(path, with_paths=False) or _gis_areas(path, with_paths=True)


def _gis_areas(path: Path, with_paths: bool) -> list[Area]:
    areas: list[Area] = []
    exclusions: list[Area] = []
    for typed, role, wkb, crs in _features(path, with_paths):
        if not crs:
            raise InputError(f"{path} has no CRS. A Shapefile needs its .prj file beside it.")
        name = area_name(typed, len(areas) + 1)
        area = area_from_wkb(name, wkb, crs)
        if not area and with_paths and (enclosed := enclosed_by_paths(wkb, crs)):
            area = make_area(name, enclosed, crs)
        if area:
            (exclusions if role == KEEP_OUT else areas).append(
                in_role(replace(area, crs=crs), role)
            )
            _check_count(path, len(areas) + len(exclusions))
    return among_neighbours(areas, exclusions)


def _check_count(path: Path, polygon_count: int) -> None:
    if polygon_count > MOST_AREAS:
        raise InputError(f"{path} has over {MOST_AREAS:,} polygons. Save fewer of them.")


def _features(path: Path, with_paths: bool) -> list[tuple[object, str, bytes, str]]:
    import pyogrio  # imported late, because it may load a second GDAL
    from pyogrio.errors import DataLayerError, DataSourceError

    features: list[tuple[object, str, bytes, str]] = []
    try:
        source = _source(path)
        with warnings.catch_warnings(action="ignore"):
            for layer, (_, kind) in enumerate(pyogrio.list_layers(source)):
                if kind is None or "Point" in kind or ("LineString" in kind and not with_paths):
                    continue
                about, _, shapes, columns = pyogrio.raw.read(source, layer=layer, force_2d=True)
                by_field = dict(zip(map(str.lower, about["fields"]), columns, strict=True))
                names = next((by_field[each] for each in NAME_FIELDS if each in by_field), None)
                roles = by_field.get(ROLE_FIELD, by_field.get(ROLE_FIELD[:10]))  # as in a Shapefile
                for row, wkb in enumerate(shapes):
                    if wkb is not None:
                        name = None if names is None else names[row]
                        role = "" if roles is None else role_of(roles[row])
                        features.append((name, role, wkb, about["crs"]))
    except (DataSourceError, DataLayerError, *_FILE_ERRORS) as error:
        cause = str(error).partition(";")[0].rstrip(".")[:200]
        raise InputError(f"Cannot read {path}: {cause}.") from None
    return features


def _source(path: Path) -> str:
    """Returns the path for GDAL. GDAL reads text files whole, and some versions open no KMZ."""
    suffix = path.suffix.lower()
    if suffix in (".geojson", ".json", ".kml"):
        check_size(path, path.stat().st_size)
    if suffix not in (".zip", ".kmz"):
        return str(path.resolve())
    with zipfile.ZipFile(path) as archive:
        inner = next((name for name in archive.namelist() if name.lower().endswith(".kml")), None)
        read = [each for each in archive.infolist() if suffix == ".zip" or each.filename == inner]
    check_size(path, sum(each.file_size for each in read))
    if suffix == ".zip":
        return str(path.resolve())
    if inner is None:
        raise ValueError("it holds no KML")
    return f"/vsizip/{{{path.resolve().as_posix()}}}/{inner}"


def _read_poly(path: Path) -> Iterator[Area]:
    corners = []
    for line, words in read_rows(path):
        # Some write "45.5,10.6" or "45.5, 10.6"; Mission Planner in some languages, "45,5 10,6".
        text = " ".join(words).replace(";", " ")
        words = (text.replace(",", " ") if "." in text else text.replace(",", ".")).split()
        try:
            if len(words) not in (2, 3):
                raise ValueError
            corners.append([float(word) for word in words][:2])
        except ValueError:
            raise InputError(
                f"Line {line} of {path} should be a latitude and a longitude, but is {text[:60]!r}."
            ) from None
    if corners:
        yield _area_of(area_name(path.stem, 1), corners)


def _read_plan(path: Path) -> Iterator[Area]:
    plan = read_plan(path)
    try:
        items = plan.get("mission", {}).get("items", ())
        surveys = [each for each in items if str(each.get("complexItemType")).lower() == "survey"]
        fence = plan.get("geoFence", {})
        outlines = [surveys, fence.get("polygons", ()), fence.get("circles", ())]
        _check_count(path, sum(map(len, outlines)))
        areas = [_area_of(f"Survey {n}", each["polygon"]) for n, each in enumerate(surveys, 1)]
        fences = list(_fences(fence))
    except KeyError as error:
        raise InputError(f"Cannot read the areas in {path}: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"Cannot read the areas in {path}: {str(error)[:120]}.") from None
    areas += [replace(fence, is_fence=True) for fence, includes in fences if includes]
    yield from among_neighbours(areas, [fence for fence, includes in fences if not includes])


def _fences(fence: dict[str, Any]) -> Iterator[tuple[Area, bool]]:
    """Yields each fence, and whether the vehicle must stay inside it."""
    outlines = [(each["polygon"], each["inclusion"]) for each in fence.get("polygons", ())]
    outlines += [(_circle(each["circle"]), each["inclusion"]) for each in fence.get("circles", ())]
    if fence.get("polygon"):  # version 1 has just the one
        outlines.append((fence["polygon"], True))
    for number, (corners, includes) in enumerate(outlines, 1):
        yield _area_of(f"Fence {number}", corners), bool(includes)


def _circle(circle: dict[str, Any]) -> list[tuple[float, float]]:
    bearings = np.linspace(0, 360, _CIRCLE_SIDES, endpoint=False)
    latitude, longitude, radius_m = (
        np.full(_CIRCLE_SIDES, float(each)) for each in (*circle["center"][:2], circle["radius"])
    )
    longitudes, latitudes, _ = WGS84.fwd(longitude, latitude, bearings, radius_m)
    return list(zip(latitudes, longitudes, strict=True))


def _area_of(name: str, corners: Sequence[Sequence[float]]) -> Area:
    """Ground stations put the latitude first."""
    if len(corners) < 3:
        raise InputError(f"{name} has {len(corners)} corners, and an area needs three.")
    places = np.array([(longitude, latitude) for latitude, longitude, *_ in corners], float)
    if not np.isfinite(places).all():
        raise InputError(f"{name} has a corner that is not a number.")
    return make_area(name, shapely.Polygon(np.vstack([places, places[:1]])))
