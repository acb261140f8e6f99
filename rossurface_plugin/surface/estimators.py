"""The ways to make one height of a cell's soundings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernel import Floats, Heights, Integers, Records
from . import cell_bands, cube, median
from .store import Store

Estimates = dict[str, NDArray[Any]]


def _read_nothing(layers: list[Records], cell_m: float) -> Estimates:
    return {}


@dataclass(frozen=True)
class Estimator:
    """What an estimator stores beside the cell of `running_mean`, and how it is read."""

    bands: tuple[str, ...] = ()  # those that `read` gives
    read: Callable[[list[Records], float], Estimates] = _read_nothing
    dtypes: tuple[np.dtype[Any], ...] = ()  # its own layers in the store
    add: Callable[[Store, Integers, Floats, Records, Heights, float], None] | None = None


def _read_lowest(layers: list[Records], _: float) -> Estimates:
    cells = layers[0]
    about_lowest = cell_bands.variance(cells) + cells["centre"] ** 2
    uncertainty = cell_bands.uncertainty(cells, about_lowest)
    return {"elevation": cells["lowest"], "uncertainty": uncertainty}


def _read_highest(layers: list[Records], _: float) -> Estimates:
    cells = layers[0]
    above_mean = cells["highest"] - cells["lowest"] - cells["centre"]
    uncertainty = cell_bands.uncertainty(cells, cell_bands.variance(cells) + above_mean**2)
    return {"elevation": cells["highest"], "uncertainty": uncertainty}


ESTIMATORS = {
    "mean": Estimator(),
    "cube": Estimator(cube.BANDS, cube.read, cube.DTYPES, cube.add),
    "median": Estimator(median.BANDS, median.read, (median.CELL,), median.add),
    "lowest": Estimator(("elevation", "uncertainty"), _read_lowest),
    "highest": Estimator(("elevation", "uncertainty"), _read_highest),
}
