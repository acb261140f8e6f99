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
from ..sensors.along_track import Judgement, judge_tracks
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
    xyz, statuses = np.empty((count, 3)), np.zeros(count, np.uint8)
    zeros = np.zeros(count, int)
    intensities_db = NO_INTENSITIES
    if table.intensities is not None:
        intensities_db = as_intensities(table.intensities)
    identity = zeros, np.arange(count), zeros
    soundings = Soundings(
        table.source, xyz, statuses, table.times_s, *identity, NO_TPU, intensities_db, NO_ORIGINS
    )
    if table.classes is not None:
        soundings.classes = table.classes
    if not datum.admit_table(table.zero, projection.is_held, table.datum, table.water_level_m):
        xyz[:], statuses[:] = np.nan, PointStatus.OTHER_DATUM
        return soundings, {}
    datum.table_codes.add(table.datum_code)
    soundings.xyz = xyz = projection.locate_all(table.longitudes, table.latitudes, columns=3)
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
    soundings.origins = soundings.xyz.copy()
    soundings.origins[:, 2] += depths_m
    nearest_m, farthest_m = settings.range_m
    is_near = (depths_m < nearest_m) & (nearest_m > 0)  # a drying height is a negative depth
    soundings.statuses[is_near | (depths_m > farthest_m)] = PointStatus.OUT_OF_RANGE
    if settings.spikes == "off":
        return {}
    kept = np.flatnonzero(soundings.kept)
    x, y = (soundings.xyz[:, axis][kept] for axis in (0, 1))
    judged = _judged(x, y, depths_m[kept]).items()
    soundings.statuses[kept[[at for at, each in judged if each.is_spike]]] = PointStatus.SPIKE
    return {kept.item(at): each.shoal for at, each in judged if each.shoal}


def _judged(x: Floats, y: Floats, depths_m: Floats) -> dict[int, Judgement]:
    if len(x) < 2:
        return {}
    steps_m = np.sqrt(np.diff(x) ** 2 + np.diff(y) ** 2)
    usual_m, extent_m = np.median(steps_m), np.hypot(np.ptp(x), np.ptp(y))
    if usual_m > max(_TRACK_STEP_SHARE * extent_m, 1.0):
        return {}
    return judge_tracks(depths_m, steps_m > max(_BREAK_M, _BREAK_STEPS * usual_m))
