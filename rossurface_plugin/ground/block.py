"""Finds the ground in one rectangle of cells, from each cell's lowest return."""

import numpy as np

from ..kernel import Heights, Records
from . import planes
from .cliffs import cliff_tops
from .opening import raised_cells
from .undergrowth import drop_undergrowth

CELL_M = 1.0
RETURNS = np.dtype(
    [
        ("east", "f4"),  # of the lowest return, in metres from the cell's corner
        ("north", "f4"),
        ("lowest", "f4"),
        ("second", "f4"),
        ("highest", "f4"),
        ("count", "u4"),
    ]
)
GROUND = np.dtype(
    [
        ("height", "f4"),  # at the cell's centre; NaN where no ground is near
        ("east", "f4"),  # the two gradients
        ("north", "f4"),
        ("slack", "f4"),  # what steep or rough ground adds to the tolerance
        ("highest", "f4"),  # a higher return is not ground, whatever the slack
        ("ceiling", "f4"),  # a higher return is noise
        ("is_known", "?"),
        ("is_reached", "?"),  # the cell's lowest return is ground
        ("has_stray", "?"),
    ],
    align=True,
)

_MANY_RETURNS = 5
_SLACK_PER_SLOPE_M, _SLACK_PER_ROUGHNESS = 0.5, 2.0
_PLANTS_M, _SLACK_PER_OVERGROWN_SLOPE_M = 0.3, 0.1
_CREST_M = 1.5  # above the lowest returns around. At a cliff, the slack alone lets trees in.
_HIGH_NOISE_M = 25.0  # above all the returns in the cells around


def ground_of(returns: Records, wanted: tuple[slice, slice]) -> Records:
    """Returns the ground of the `wanted` cells. A rim of `planes.REACH` cells is empty."""
    shape, flat = returns.shape, returns.ravel()
    has_return, steps = flat["count"] > 0, planes.steps_to_neighbours(shape[1])
    lows = np.empty((*shape, 3))
    lows[..., 0] = returns["east"] + CELL_M * np.arange(shape[1])
    lows[..., 1] = returns["north"] + CELL_M * np.arange(shape[0])[:, None]
    lows[..., 2] = returns["lowest"]
    lows = lows.reshape(-1, 3)

    is_usable = has_return.copy()
    is_alone = flat["second"] - flat["lowest"] > planes.LONE_STRAY_M
    is_alone &= flat["count"] >= _MANY_RETURNS
    planes.drop_strays(lows, is_usable, is_alone, steps)
    heights = np.where(is_usable, flat["lowest"], np.float32(np.inf)).reshape(shape)
    is_ground = is_usable & ~raised_cells(heights, CELL_M).ravel()
    is_ground |= cliff_tops(lows, is_usable, is_ground, steps, shape[1])
    planes.grow(lows, is_usable, is_ground, steps)
    is_ground &= ~planes.roofs(lows, is_usable, is_ground, steps)
    drop_undergrowth(lows, np.ascontiguousarray(flat["highest"]), is_ground, steps)

    is_known = has_return.reshape(shape)[wanted]
    cells = np.arange(len(flat)).reshape(shape)[wanted][is_known]
    centres = (np.column_stack([cells % shape[1], cells // shape[1]]) + 0.5) * CELL_M
    height, east, north, roughness, beside = planes.fit(lows, is_ground, cells, centres, steps).T
    columns = {
        "height": height,
        "east": east,
        "north": north,
        "slack": _slack_m(flat[cells], np.hypot(east, north), roughness),
        "highest": beside + _CREST_M,
        "ceiling": _ceilings(returns).ravel()[cells],
        "is_known": True,
        "is_reached": is_ground[cells],
        "has_stray": ~is_usable[cells],
    }
    ground = np.zeros(is_known.shape, GROUND)
    for name, values in columns.items():
        ground[name][is_known] = values
    return ground


def _slack_m(returns: Records, slopes: Heights, roughness_m: Heights) -> Heights:
    """A slope with plants gets less, because the leaves would fill all that it is given."""
    is_thick = returns["highest"] - returns["lowest"] > _PLANTS_M + 2 * CELL_M * slopes
    has_plants = is_thick & (returns["count"] >= _MANY_RETURNS)
    per_slope_m = np.where(has_plants, _SLACK_PER_OVERGROWN_SLOPE_M, _SLACK_PER_SLOPE_M)
    return np.asarray(per_slope_m * slopes + _SLACK_PER_ROUGHNESS * roughness_m, np.float32)


def _ceilings(returns: Records) -> Records:
    tops = np.where(returns["count"] > 0, returns["highest"], -np.inf)
    steps = [(north, east) for north in (-1, 0, 1) for east in (-1, 0, 1) if north or east]
    beside = np.max([np.roll(tops, step, (0, 1)) for step in steps], axis=0)
    return np.where(np.isfinite(beside), beside + _HIGH_NOISE_M, np.inf)
