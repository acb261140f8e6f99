"""Two settings that several products have, for files that are laid over a survey."""

from typing import Any

from ..units import UNIT_LABELS
from .kinds import Choice, Number
from .spec import setting


def crs_tolerance(group: str) -> Any:
    return setting(
        None,
        "crs-tolerance",
        "CRS tolerance",
        group,
        Number(0.01, 1000),
        "The largest error that you accept in the shift between two horizontal datums. Work that "
        "needs a worse shift is refused.",
        "m",
        unset="1 m, or the GPS's error",
    )


def raster_unit(group: str) -> Any:
    return setting(
        None,
        "raster-unit",
        "Raster unit",
        group,
        Choice(UNIT_LABELS),
        "The unit of the heights in a raster that does not state one. It is needed if the "
        "raster's x and y are in feet.",
        unset="from the file",
    )
