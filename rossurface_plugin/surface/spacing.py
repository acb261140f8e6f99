"""How far apart soundings lie, which decides the automatic cell size and filling."""

import math
from array import array
from typing import NamedTuple

import numpy as np

from ..kernel import Bytes, Floats, Integers, kernel

FINEST_M = 0.3
_GPS_SCATTER_M = 2.0  # a track wanders within a band about this wide
_CLOSEST_LINES_M = 2 * _GPS_SCATTER_M
_PATCHES, _PATCH_POINTS, _CANDIDATES = 3, 2000, 100_000
_MOST_POINTS = 1_000_000  # that are kept of a cloud, which may have any size


class Spacing(NamedTuple):
    along_m: float  # between neighbouring soundings
    across_m: float  # between survey lines; the same as `along_m` in an even cloud

    @property
    def is_dense(self) -> bool:
        """Whether the soundings fill cells of the finest size, with no lines to fill between."""
        return 0 < self.along_m <= 1.2 * FINEST_M and self.across_m < _CLOSEST_LINES_M


class TrackSample:
    """The places of single soundings. Of a large cloud it keeps only those around a few places."""

    def __init__(self) -> None:
        self.count = 0  # of all that were added
        self._xy = array("d")
        self._circles = np.zeros((0, 3))  # x, y and the squared radius; with none, all are kept

    @property
    def xy(self) -> Floats:
        return np.asarray(self._xy).reshape(-1, 2)

    def add_ping(self, xy: list[float]) -> None:
        if not self._xy or math.dist(xy, self._xy[-2:]) >= FINEST_M:
            self._xy.extend(xy)
            self.count += 1

    def add_rows(self, xyz: Floats, skipped: Bytes, is_cloud: bool) -> None:
        self.count += len(skipped) - int(np.count_nonzero(skipped))
        self._xy.frombytes(
            _within(xyz, skipped, self._circles[: None if is_cloud else 0]).tobytes()
        )
        if is_cloud and len(self._xy) > 2 * _MOST_POINTS:
            self._narrow()

    def _narrow(self) -> None:
        xy = self.xy
        centres = self._circles[:, :2] if len(self._circles) else _centres(xy)
        squares = (_squared_distances(xy, x, y) for x, y in centres)
        radii = [np.partition(each, _CANDIDATES)[_CANDIDATES] for each in squares]
        self._circles = np.column_stack([centres, radii])
        self._xy = array("d", _within(xy, np.zeros(len(xy), np.uint8), self._circles).tobytes())


@kernel
def _within(points: Floats, skipped: Bytes, circles: Floats) -> Floats:
    xy, count = np.empty((len(points), 2)), 0
    for point in range(len(points)):
        x, y, is_inside = points[point, 0], points[point, 1], len(circles) == 0
        for at in range(len(circles)):
            is_inside |= (x - circles[at, 0]) ** 2 + (y - circles[at, 1]) ** 2 < circles[at, 2]
        if is_inside and not skipped[point]:
            xy[count, 0], xy[count, 1] = x, y
            count += 1
    return xy[:count]


def spacing_of(xy: Floats) -> Spacing:
    """Measures the triangles that join the points, which may be in any order."""
    if not np.isfinite(xy).all():
        xy = xy[np.isfinite(xy).all(axis=1)]
    is_large = len(xy) > _CANDIDATES
    around = [_nearest(xy, centre, _CANDIDATES) for centre in _centres(xy)] if is_large else []
    sides_m, _ = _triangles(_patches(xy, around, FINEST_M))
    if not len(sides_m):
        return Spacing(0.0, 0.0)
    along_m = float(np.median(sides_m[:, 0]))
    across_m = _between_lines_m(_patches(xy, around, _GPS_SCATTER_M))
    return Spacing(along_m, across_m or max(along_m, _small_gap_m(sides_m)))


def _between_lines_m(patches: list[Floats]) -> float:
    """Returns the usual distance from a point to the next line, or 0 if most have none.

    A triangle between two lines has two long sides of about one length. Each point takes the
    narrowest of its own, because those on the other side of the outer line span land.
    """
    sides_m, corners = _triangles(patches)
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


def _triangles(patches: list[Floats]) -> tuple[Floats, Integers]:
    """Returns each triangle's sides from the shortest, and the numbers of its corners."""
    from scipy.spatial import Delaunay, QhullError  # slow to import

    sides, corners, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    for patch in patches:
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


def _patches(xy: Floats, around: list[Floats], step_m: float) -> list[Floats]:
    """Returns all the points, or of a large survey those `around` a few places in it."""
    if not len(xy):
        return []
    if not around:
        xy = _thinned(xy, step_m)
        if len(xy) <= _PATCHES * _PATCH_POINTS:
            return [xy - xy[0]]
        around = [xy - centre for centre in _centres(xy)]
    return [_nearest(_thinned(each, step_m), np.zeros(2), _PATCH_POINTS) for each in around]


def _centres(xy: Floats) -> Floats:
    return xy[(np.arange(_PATCHES) * 2 + 1) * len(xy) // (2 * _PATCHES)]


def _nearest(xy: Floats, centre: Floats, count: int) -> Floats:
    """Returns the offsets of the points that are nearest to the centre."""
    if len(xy) <= count:
        return xy - centre
    squares = _squared_distances(np.ascontiguousarray(xy), centre[0], centre[1])
    return xy.take(np.argpartition(squares, count)[:count], axis=0) - centre


@kernel
def _squared_distances(xy: Floats, x: float, y: float) -> Floats:
    squares = np.empty(len(xy))
    for point in range(len(xy)):
        squares[point] = (xy[point, 0] - x) ** 2 + (xy[point, 1] - y) ** 2
    return squares


def _thinned(xy: Floats, step_m: float) -> Floats:
    """Keeps one point in each square, so that a boat that lies still counts once."""
    columns, rows = np.floor((xy - xy[0]) / step_m).astype(np.int64).T
    return xy[np.unique(columns * 2**32 + rows, return_index=True)[1]]
