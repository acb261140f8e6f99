"""How far apart soundings lie, which decides the automatic cell size and filling."""

from typing import NamedTuple

import numpy as np

from ..kernel import Floats, Integers

FINEST_M = 0.3
_GPS_SCATTER_M = 2.0  # a track wanders within a band about this wide
_CLOSEST_LINES_M = 2 * _GPS_SCATTER_M
_PATCHES, _PATCH_POINTS, _CANDIDATES = 3, 2000, 100_000


class Spacing(NamedTuple):
    along_m: float  # between neighbouring soundings
    across_m: float  # between survey lines; the same as `along_m` in an even cloud


def spacing_of(xy: Floats) -> Spacing:
    """Measures the triangles that join the points, which may be in any order."""
    xy = xy[np.isfinite(xy).all(axis=1)]
    sides_m, _ = _triangles(xy, FINEST_M)
    if not len(sides_m):
        return Spacing(0.0, 0.0)
    along_m = float(np.median(sides_m[:, 0]))
    return Spacing(along_m, _between_lines_m(xy) or max(along_m, _small_gap_m(sides_m)))


def _between_lines_m(xy: Floats) -> float:
    """Returns the usual distance from a point to the next line, or 0 if most have none.

    A triangle between two lines has two long sides of about one length. Each point takes the
    narrowest of its own, because those on the other side of the outer line span land.
    """
    sides_m, corners = _triangles(xy, _GPS_SCATTER_M)
    short, middle, long = sides_m.T
    crosses = (middle > _CLOSEST_LINES_M) & (long - middle < short / 2)
    nearest_m = np.full(corners.max(initial=0) + 1, np.inf)
    np.minimum.at(nearest_m, corners[crosses], middle[crosses, None])
    has_line = np.isfinite(nearest_m)
    return float(np.percentile(nearest_m[has_line], 60)) if has_line.mean() > 0.5 else 0.0


def _small_gap_m(sides_m: Floats) -> float:
    """Returns the median by area, of the gaps that are too small to lie between lines."""
    small = sides_m[sides_m[:, 1] <= 1.5 * _CLOSEST_LINES_M]
    short, middle, _ = small[np.argsort(small[:, 1])].T
    areas = np.cumsum(short * middle)
    return float(middle[np.searchsorted(areas, areas[-1] / 2)]) if len(small) else 0.0


def _triangles(xy: Floats, step_m: float) -> tuple[Floats, Integers]:
    """Returns each triangle's sides from the shortest, and the numbers of its corners."""
    from scipy.spatial import Delaunay, QhullError  # slow to import

    sides, corners, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    for patch in _patches(xy, step_m):
        try:
            own = Delaunay(patch).simplices
            lengths = np.linalg.norm(patch[own] - patch[np.roll(own, 1, axis=1)], axis=2)
        except QhullError:  # fewer than three points, or all on one straight line
            own = np.arange(len(patch) - 1)[:, None] + (0, 1, 1)
            steps_m = np.hypot(*np.diff(np.unique(patch, axis=0), axis=0).T)
            lengths = np.outer(steps_m, (1, 1, 2))
        sides.append(np.sort(lengths))
        corners.append(own + count)
        count += len(patch)
    return np.concatenate(sides), np.concatenate(corners)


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
