"""How far apart soundings lie, which decides the automatic cell size and filling."""

from typing import NamedTuple

import numpy as np

from ..kernel import Floats

FINEST_M = 0.3
_GPS_SCATTER_M = 2.0  # a track wanders within a band about this wide
_PATCHES, _PATCH_POINTS, _CANDIDATES = 3, 2000, 100_000


class Spacing(NamedTuple):
    along_m: float  # between neighbouring soundings
    across_m: float  # between survey lines; the same as `along_m` in an even cloud


def spacing_of(xy: Floats) -> Spacing:
    """Measures the triangles that join the points, which may be in any order.

    Between two survey lines a triangle has one short side along a line, and two long sides that
    cross to the next.
    """
    xy = xy[np.isfinite(xy).all(axis=1)]
    fine, coarse = (_median_sides(xy, step_m) for step_m in (FINEST_M, _GPS_SCATTER_M))
    has_lines = coarse.across_m > 1.5 * _GPS_SCATTER_M
    return Spacing(fine.along_m, coarse.across_m if has_lines else fine.across_m)


def _median_sides(xy: Floats, step_m: float) -> Spacing:
    from scipy.spatial import Delaunay, QhullError  # slow to import

    sides = [np.empty((0, 3))]
    for patch in _patches(xy, step_m):
        try:
            corners = patch[Delaunay(patch).simplices]
        except QhullError:  # fewer than three points, or all on one straight line
            steps_m = np.hypot(*np.diff(np.unique(patch, axis=0), axis=0).T)
            sides.append(np.repeat(steps_m[:, None], 3, axis=1))
        else:
            sides.append(np.sort(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)))
    if not len(every := np.concatenate(sides)):
        return Spacing(0.0, 0.0)
    # With this weight the slivers inside a noisy track count for little, and those over land
    # do not outweigh the rest, as they would by their area.
    middles_m = np.sort(every[:, 1])
    weights = np.cumsum(np.sqrt(middles_m))
    across_m = middles_m[np.searchsorted(weights, weights[-1] / 2)]
    return Spacing(float(np.median(every[:, 0])), float(across_m))


def _patches(xy: Floats, step_m: float) -> list[Floats]:
    """Returns all the points, or of a large survey those around a few places in it."""
    if not len(xy):
        return []
    if len(xy) <= _CANDIDATES:
        xy = _thinned(xy, step_m)
        if len(xy) <= _PATCHES * _PATCH_POINTS:
            return [xy - xy[0]]
    centres = xy[(np.arange(_PATCHES) * 2 + 1) * len(xy) // (2 * _PATCHES)]
    return [
        _nearest(_thinned(_nearest(xy - centre, _CANDIDATES), step_m), _PATCH_POINTS)
        for centre in centres
    ]


def _nearest(offsets: Floats, count: int) -> Floats:
    if len(offsets) <= count:
        return offsets
    return offsets[np.argpartition(np.einsum("ij,ij->i", offsets, offsets), count)[:count]]


def _thinned(xy: Floats, step_m: float) -> Floats:
    """Keeps one point in each square, so that a boat that lies still counts once."""
    columns, rows = np.floor((xy - xy[0]) / step_m).astype(np.int64).T
    return xy[np.unique(columns * 2**32 + rows, return_index=True)[1]]
