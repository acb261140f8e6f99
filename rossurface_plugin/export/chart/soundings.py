"""Selects the soundings that a map prints."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...errors import ExportError
from ...kernel import Floats
from ...surface import TILE, Surface, TileKey
from ..coarse_bands import cells_in_one

DECIMALS = 1

_MOST_SOUNDINGS = 100_000
_CANDIDATES = 4  # at least, along the spacing
_STORED_DECIMALS = 3  # a cell's 32-bit height holds no more


@dataclass(frozen=True)
class SelectedSoundings:
    xyz: Floats  # the shoalest come first
    is_confirmed: NDArray[np.bool_]  # the others are shoals that the spike filter dropped


def select_soundings(
    surface: Surface, spacing_m: float, least_shoal_m: float | None = None
) -> SelectedSoundings:
    """Takes the highest sounding, drops all within the spacing of it, and repeats that.

    Dropped shoals of at least `least_shoal_m` are added where no selected sounding is as high.
    """
    pool = _cells_in_a_square(surface, spacing_m)
    chosen = _thinned(np.vstack([_tops(surface, key, pool) for key in surface.tiles]), spacing_m)
    dropped = np.empty((0, 3))
    if least_shoal_m is not None:
        dropped = _thinned(_dropped_shoals(surface, chosen, spacing_m, least_shoal_m), spacing_m)
    xyz = np.vstack([chosen, dropped])
    order = np.argsort(-xyz[:, 2], kind="stable")
    return SelectedSoundings(xyz[order], order < len(chosen))


def select_spot_heights(surface: Surface, spacing_m: float) -> SelectedSoundings:
    """Takes cells of the terrain itself, because on bare ground the highest return is a plant."""
    pool = _cells_in_a_square(surface, spacing_m)
    xyz = _thinned(np.vstack([_medians(surface, key, pool) for key in surface.tiles]), spacing_m)
    return SelectedSoundings(xyz, np.ones(len(xyz), bool))


def to_the_safe_side(values: Floats, are_depths: bool) -> Floats:
    """Rounds depths down, and heights up."""
    steps = np.round(values * 10**DECIMALS, _STORED_DECIMALS - DECIMALS)
    rounded: Floats = (np.floor if are_depths else np.ceil)(steps) / 10**DECIMALS
    return rounded + 0.0  # which turns −0 into 0


def _cells_in_a_square(surface: Surface, spacing_m: float) -> int:
    """Returns the side of the squares that each give one candidate."""
    if surface.measured_cells * min(surface.cell_m / spacing_m, 1) ** 2 > _MOST_SOUNDINGS:
        raise ExportError(
            f"At this scale, over {_MOST_SOUNDINGS:,} soundings would be selected. Give a larger "
            "number as the Map scale (--scale)."
        )
    return min(cells_in_one(spacing_m / _CANDIDATES, surface.cell_m), TILE)


def _tops(surface: Surface, key: TileKey, pool: int) -> Floats:
    """Returns the highest sounding in each square of `pool` cells, at its own place."""
    heights, east, north = surface.read(("highest", "highest_east", "highest_north"), key)
    squares = _squares(surface.cell_m, key, pool, east, north, heights)
    highest = np.nan_to_num(squares[..., 2], nan=-np.inf).argmax(axis=1)
    tops = squares[np.arange(len(squares)), highest]
    return np.asarray(tops[np.isfinite(tops[:, 2])])


def _medians(surface: Surface, key: TileKey, pool: int) -> Floats:
    """Returns the centre of the cell with the median height in each square of `pool` cells."""
    squares = _squares(surface.cell_m, key, pool, 0.5, 0.5, surface.read(("elevation",), key)[0])
    counts, order = np.isfinite(squares[..., 2]).sum(axis=1), np.argsort(squares[..., 2], axis=1)
    rows = np.flatnonzero(counts)
    return np.asarray(squares[rows, order[rows, (counts[rows] - 1) // 2]])


def _squares(cell_m: float, key: TileKey, pool: int, east: Any, north: Any, heights: Any) -> Floats:
    """Returns a point for each cell, by squares. `east` and `north` are shares of a cell."""
    up, across = np.indices((TILE, TILE))
    x, y = key[0] * TILE + across + east, key[1] * TILE + up + north
    points, side = np.stack([x * cell_m, y * cell_m, heights], axis=-1), TILE // pool
    return points.reshape(side, pool, side, pool, 3).swapaxes(1, 2).reshape(side**2, -1, 3)


def _thinned(points: Floats, spacing_m: float) -> Floats:
    # Ties go by place, so that the order of the tiles does not matter.
    points = points[np.lexsort((points[:, 0], points[:, 1], -points[:, 2]))]
    tree: Any = KDTree(points[:, :2])
    is_free, chosen = np.ones(len(points), bool), []
    for at in range(len(points)):
        if is_free[at]:
            chosen.append(at)
            is_free[tree.query_ball_point(points[at, :2], spacing_m)] = False
    return points[chosen]


def _dropped_shoals(surface: Surface, chosen: Floats, spacing_m: float, least_m: float) -> Floats:
    tree: Any = KDTree(chosen[:, :2])
    shoals = [
        (each.x, each.y, each.top_m)
        for each in surface.shoal_clusters
        if not each.is_kept and each.height_m >= least_m
        if (chosen[tree.query_ball_point((each.x, each.y), spacing_m), 2] < each.top_m).all()
    ]
    return np.array(shoals).reshape(-1, 3)
