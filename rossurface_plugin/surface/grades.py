"""Grades each cell against an order of IHO S-44."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import Heights
from ..settings.orders import ENOUGH_SOUNDINGS, Order

GRADED_BANDS = ("elevation", "count", "uncertainty", "horizontal_uncertainty")
NO_UNCERTAINTY = (
    "No uncertainty was estimated for this surface: choose its recording or its raw files, or an "
    "export that has the uncertainty bands."
)


class CellGrade(IntEnum):
    """The worst finding for a cell."""

    MEETS = 0
    SPARSE = 1
    HORIZONTAL = 2
    VERTICAL = 3


class Marks(NamedTuple):
    """The checks that each cell passes. A cell with an unknown uncertainty does not pass."""

    is_measured: NDArray[np.bool_]
    is_dense: NDArray[np.bool_]
    meets_vertical: NDArray[np.bool_]
    meets_horizontal: NDArray[np.bool_]

    @classmethod
    def of(cls, bands: Heights, order: Order, water_level_m: float | None) -> "Marks":
        """Checks GRADED_BANDS. With no water level, it uses the strictest limits, at depth 0."""
        heights, counts, vertical_m, horizontal_m = bands
        depth_m = 0.0 if water_level_m is None else np.maximum(water_level_m - heights, 0)
        return cls(
            counts > 0,
            counts >= ENOUGH_SOUNDINGS,
            vertical_m <= order.vertical_m(depth_m),
            horizontal_m <= order.horizontal_m(depth_m),
        )

    @property
    def grades(self) -> Heights:
        """Returns each cell's grade, or NaN where it has no sounding."""
        faults = ~self.is_measured, ~self.meets_vertical, ~self.meets_horizontal, ~self.is_dense
        values = np.nan, CellGrade.VERTICAL, CellGrade.HORIZONTAL, CellGrade.SPARSE
        return np.select(faults, values, CellGrade.MEETS).astype(np.float32)
