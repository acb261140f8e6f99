"""Soundings that come with their position: their cleaning, and their place in the grid."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..events import TableRows, VerticalReference
from ..georeference import Datum
from ..kernel import Bytes, Floats, Integers
from ..navigation import MapProjection
from ..sensors import PointStatus
from ..sensors.along_track import AlongTrack, Judgement
from ..settings import Settings
from ..surface import TILE
from .shoals import Track
from .single_beam import mark_unsure

_TILES_A_ROUND = 128
_BREAK_M, _BREAK_STEPS = 20.0, 10  # a step longer than both starts another line
_TRACK_STEP_SHARE = 0.1  # of the table's extent: longer steps are of rows in no order


def place_table(
    table: TableRows, settings: Settings, grid: MapProjection, datum: Datum
) -> tuple[Floats, Bytes, Track]:
    """Each row's x, y and height, and its verdict; and the rows that the spike filter judged."""
    statuses = np.zeros(len(table.down_m), np.uint8)
    points = np.zeros((len(statuses), 3))
    if not datum.counts_from(table.zero, grid.is_held):
        return points, statuses + np.uint8(PointStatus.OTHER_DATUM), Track()
    track = Track()
    points[:, :2] = grid.locate_all(table.longitudes, table.latitudes)
    points[:, 2] = table.tops_m - table.down_m
    if table.zero is VerticalReference.WATER:
        points[:, 2] += datum.levels_under(table)
        statuses[np.isnan(points[:, 2])] = PointStatus.NO_TIDE
    statuses[np.isnan(points[:, 0])] = PointStatus.WILD
    mark_unsure(statuses, table.confidences, settings)
    if table.are_depths:
        nearest_m, farthest_m = settings.range_m or (0.0, np.inf)
        statuses[(table.down_m < nearest_m) | (table.down_m > farthest_m)] = (
            PointStatus.OUT_OF_RANGE
        )
        if settings.spikes == "on":
            kept = np.flatnonzero(statuses == PointStatus.KEPT)
            judged = _judged(points[kept, :2], table.down_m[kept])
            statuses[kept[[at for at, each in judged if each.is_spike]]] = PointStatus.SPIKE
            shoals = {at: each.shoal for at, each in judged if each.shoal}
            track = Track(kept, table.down_m[kept], shoals)
    grid.is_held |= bool(np.any(statuses == PointStatus.KEPT))
    return points, statuses, track


def rounds(points: Floats, rows: Integers, cell_m: float) -> Iterator[Integers]:
    """The rows in groups that each touch a cell once, so that every sounding is one sample.

    A group's tiles must all be in memory together, so it has few.
    """
    cells = np.floor(points[rows, :2] / cell_m)
    tiles = cells // TILE
    order = np.lexsort((*cells.T, *tiles.T))
    tile_starts = np.flatnonzero(_are_first(tiles[order]))
    for batch in np.split(order, tile_starts[_TILES_A_ROUND::_TILES_A_ROUND]):
        places = np.arange(len(batch))
        turns = places - np.maximum.accumulate(places * _are_first(cells[batch]))
        by_turn = rows[batch[np.argsort(turns, kind="stable")]]
        yield from filter(len, np.split(by_turn, np.cumsum(np.bincount(turns))))


def _are_first(pairs: Floats) -> NDArray[np.bool_]:
    """Of each run of equal rows."""
    return np.append(True, np.any(np.diff(pairs, axis=0), axis=1))[: len(pairs)]


def _judged(xy: Floats, depths_m: Floats) -> list[tuple[int, Judgement]]:
    if len(xy) < 2:
        return []
    steps_m = np.linalg.norm(np.diff(xy, axis=0), axis=1)
    usual_m, extent_m = np.median(steps_m), np.linalg.norm(np.ptp(xy, axis=0))
    if usual_m > max(_TRACK_STEP_SHARE * extent_m, 1.0):
        return []
    ends_line = np.append(steps_m > max(_BREAK_M, _BREAK_STEPS * usual_m), True)
    track, judged = AlongTrack[int](), []
    for row, (depth_m, is_last) in enumerate(zip(depths_m.tolist(), ends_line, strict=True)):
        judged += track.add(depth_m, row)
        judged += track.end() if is_last else []
    return judged
