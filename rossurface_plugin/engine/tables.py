"""Turns the rows of a table, which come with their positions, into soundings."""

from collections.abc import Mapping

import numpy as np

from ..events import TableRows, VerticalReference
from ..georeference import Datum, Soundings
from ..georeference.soundings import NO_INTENSITIES, NO_ORIGINS
from ..georeference.tpu import NO_TPU
from ..kernel import Floats
from ..navigation import MapProjection
from ..sensors import PointStatus
from ..sensors.along_track import AlongTrack, Judgement
from ..sensors.scan import Shoal, as_intensities
from ..settings import SettingsInForce

_BREAK_M, _BREAK_STEPS = 20.0, 10  # a step longer than both starts another line
_TRACK_STEP_SHARE = 0.1  # of the table's extent: rows with longer steps are in no order

TableShoals = Mapping[int, Shoal]  # by row


def table_soundings(
    table: TableRows, settings: SettingsInForce, projection: MapProjection, datum: Datum
) -> tuple[Soundings, TableShoals]:
    """Each row is a ping with one beam. The caller adds the lines and the TPU."""
    count = len(table.down_m)
    xyz, statuses = np.full((count, 3), np.nan), np.zeros(count, np.uint8)
    zeros = np.zeros(count, int)
    intensities_db = NO_INTENSITIES
    if table.intensities is not None:
        intensities_db = as_intensities(table.intensities)
    identity = zeros, np.arange(count), zeros
    soundings = Soundings(
        table.source, xyz, statuses, table.times_s, *identity, NO_TPU, intensities_db, NO_ORIGINS
    )
    if not datum.admit_table(table.zero, projection.is_held):
        statuses[:] = PointStatus.OTHER_DATUM
        return soundings, {}
    xyz[:, :2] = projection.locate_all(table.longitudes, table.latitudes)
    xyz[:, 2] = table.tops_m - table.down_m
    if table.zero is VerticalReference.WATER:
        xyz[:, 2] += datum.levels_under(table)
        statuses[np.isnan(xyz[:, 2])] = PointStatus.NO_TIDE
    statuses[np.isnan(xyz[:, 0])] = PointStatus.WILD
    statuses[table.confidences < settings.min_confidence] = PointStatus.LOW_CONFIDENCE
    shoals = _filter_depths(soundings, table.down_m, settings) if table.are_depths else {}
    projection.is_held |= bool(soundings.kept.any())
    return soundings, shoals


def _filter_depths(
    soundings: Soundings, depths_m: Floats, settings: SettingsInForce
) -> TableShoals:
    soundings.origins = soundings.xyz + np.outer(depths_m, (0, 0, 1))
    nearest_m, farthest_m = settings.range_m
    soundings.statuses[(depths_m < nearest_m) | (depths_m > farthest_m)] = PointStatus.OUT_OF_RANGE
    if settings.spikes == "off":
        return {}
    kept = np.flatnonzero(soundings.kept)
    judged = _judged(soundings.xyz[kept, :2], depths_m[kept])
    soundings.statuses[kept[[at for at, each in judged if each.is_spike]]] = PointStatus.SPIKE
    return {kept.item(at): each.shoal for at, each in judged if each.shoal}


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
