"""The contours, soundings and depth areas of an export, which every vector format writes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..errors import ExportError
from ..kernel import Floats, Heights
from ..surface import TileKey
from ..survey.shapes import polygons
from .chart.soundings import DECIMALS, to_the_safe_side
from .contents import Contents
from .isolines import Layers, Line, areas_between, trace
from .projection import Projection

_MOST_LEVELS = 1000
_INDEX_EVERY = 5
_BATCH_POINTS = 200_000
_SHORTEST_CELLS = 0.01
_LEAST_LANDFORM_M = 1.5  # on bare ground, a smaller contour goes round noise or a tuft
_TO_CORNERS = np.array([0.5, 0.5, 0])  # the tracer takes each value for the centre of a cell


@dataclass(frozen=True)
class Features:
    """Flat shapes in the surface's CRS. The fields are in the export's unit."""

    shapes: Any
    fields: dict[str, Any]

    def __len__(self) -> int:
        return len(self.shapes)

    def placed(self, projection: Projection) -> Any:
        return shapely.transform(self.shapes, projection.forward)


def contours(contents: Contents, are_safe: bool) -> Iterator[Features]:
    """Yields at least one batch. A lake's shore is the contour at depth 0."""
    _check_levels(contents)
    batch, points = list(_shore(contents)), 0
    for level, line in _safe_lines(contents) if are_safe else _plain_lines(contents):
        batch.append((level, line))
        if (points := points + len(line)) > _BATCH_POINTS:
            yield _contour_features(contents, batch)
            batch, points = [], 0
    yield _contour_features(contents, batch)


def soundings(contents: Contents) -> Features:
    """The depth and the label are rounded to the safe side, except on bare ground.

    The elevation is exact.
    """
    selected, are_depths = contents.selected, contents.shown == "depth"
    heights_m = selected.xyz[:, 2]
    rounded = to_the_safe_side(contents.as_shown(heights_m), are_depths)
    if contents.is_terrain:
        rounded = np.round(contents.as_shown(heights_m), DECIMALS) + 0.0  # which turns −0 into 0
    fields: dict[str, Any] = {"elevation": contents.heights.of("elevation", heights_m).round(3)}
    if are_depths:
        fields["depth"] = rounded
    labels = zip(rounded.tolist(), selected.is_confirmed.tolist(), strict=True)
    texts = [f"{value:.{DECIMALS}f}{'' if is_sure else '?'}" for value, is_sure in labels]
    fields |= {"label": np.array(texts, object), "confirmed": selected.is_confirmed}
    return Features(shapely.points(selected.xyz[:, :2]), fields)


def depth_areas(contents: Contents) -> Features:
    """Each polygon lies between two safe contours, and inside a lake map's shore."""
    _check_levels(contents)
    grid = contents.safe_grid
    areas = []
    for level, traced in areas_between(_safe_layers(contents), grid.keys, contents.interval):
        area = shapely.transform(traced, lambda xy: (xy - _TO_CORNERS[:2]) * grid.spacing_m)
        area = area if shapely.is_valid(area) else shapely.make_valid(area)
        if contents.lake:
            area &= contents.lake.water
        areas += [(level, part) for part in polygons(area)]
    levels = np.array([level for level, _ in areas], float)
    shapes = np.array([area for _, area in areas], object)
    limits = np.round(np.array([levels, levels + 1]) * contents.interval, 6)
    return Features(shapes, {"depth_min": limits[0], "depth_max": limits[1]})


def empty_warning(contents: Contents, path: object) -> str:
    every = f"{contents.interval:g} {contents.unit.symbol}"
    return f"{path} has no contours: no neighbouring cells span a multiple of {every}."


def _check_levels(contents: Contents) -> None:
    (low, high), symbol = contents.limits, contents.unit.symbol
    if (high - low) / contents.interval > _MOST_LEVELS:
        raise ExportError(
            f"Contours every {contents.interval:g} {symbol} over a range of {high - low:g} "
            f"{symbol} are more than {_MOST_LEVELS:,} levels. Give a wider interval."
        )


def _plain_lines(contents: Contents) -> Iterator[Line]:
    bands, lake = contents.bands, contents.lake

    def layers_of(key: TileKey) -> Heights:
        tile = dict(zip(bands.names, bands.of(key), strict=True))
        values = tile[contents.shown]
        is_measured = tile["filled"] == 0 if "filled" in tile else np.isfinite(values)
        if lake:  # land counts as the shore's depth, so that each contour closes
            values = np.where(lake.is_water(key), np.maximum(values, 0), lake.land_depths(key))
        return np.array([contents.heights.of(contents.shown, values), is_measured])

    for lines in trace(layers_of, bands.keys, contents.interval, 0.0 if lake else math.nan):
        for level, line in _in_metres(lines, contents.cell_m):
            if not contents.is_terrain or np.ptp(line[:, :2], axis=0).max() >= _LEAST_LANDFORM_M:
                yield level, line


def _safe_layers(contents: Contents) -> Layers:
    def layers_of(key: TileKey) -> Any:
        heights, is_measured = contents.safe_grid.of(key)
        values = contents.as_shown(heights)
        # A lake map's own shore is its line of depth 0, unless the bed really dries.
        is_at_shore = (values <= 0) & (is_measured == 0) & bool(contents.lake)
        return np.array([np.where(is_at_shore, 0, values), is_measured])

    return layers_of


def _safe_lines(contents: Contents) -> Iterator[Line]:
    grid = contents.safe_grid
    for lines in trace(_safe_layers(contents), grid.keys, contents.interval, math.nan):
        yield from _in_metres(((n, line - _TO_CORNERS) for n, line in lines), grid.spacing_m)


def _in_metres(lines: Iterable[Line], cell_m: float) -> Iterator[Line]:
    for level, line in lines:
        if np.ptp(line[:, :2], axis=0).max() >= _SHORTEST_CELLS:
            yield level, line * (cell_m, cell_m, 1)


def _shore(contents: Contents) -> Iterator[Line]:
    for bank in contents.lake.banks if contents.lake else ():
        points: Floats = shapely.get_coordinates(bank)
        yield 0, np.column_stack([points, np.zeros(len(points))])


def _contour_features(contents: Contents, lines: Sequence[Line]) -> Features:
    levels = np.array([level for level, _ in lines], int)
    values = np.round(levels * contents.interval, 6)
    fields: dict[str, Any] = {"elevation": values}
    if contents.shown == "depth":
        fields = {"elevation": np.round(contents.as_elevations(values), 3), "depth": values}
    fields["is_index"] = levels % _INDEX_EVERY == 0
    fields["measured"] = np.array([line[:, 2].mean() for _, line in lines]).round(3)
    points = np.vstack([np.empty((0, 2)), *(line[:, :2] for _, line in lines)])
    owners = np.repeat(np.arange(len(lines)), [len(line) for _, line in lines])
    return Features(shapely.linestrings(points, indices=owners), fields)
