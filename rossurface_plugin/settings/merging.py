"""The settings of a survey's merge into the DEM around it."""

from dataclasses import dataclass
from typing import Any

from .kinds import Number, Text
from .of_other_files import crs_tolerance
from .spec import Declared, setting

JOB_SECTION = "merge"
MATCH = "match"
_SHIFT = Number(-12_000, 12_000)


def _check_shift(text: Any) -> None:
    if text != MATCH:
        try:
            _SHIFT.read(text)
        except ValueError:
            raise ValueError(f"must be a height in metres, or the word {MATCH}") from None


@dataclass(frozen=True, kw_only=True)
class MergeSettings(Declared):
    # fmt: off
    dem_shift: str | None = setting(
        None, "dem-shift", "DEM shift", "Merge", Text(MATCH, _check_shift),
        "The metres to add to the DEM, to bring it into the survey's vertical datum. The word "
        "match measures that where the two overlap. 0 confirms that the datums are the same.",
        unset="none")
    margin_m: float | None = setting(
        None, "dem-margin", "Margin", "Merge", Number(0, 100_000, step=100),
        "How far the merged DEM reaches beyond the survey on each side.", "m",
        unset="half the survey's length")
    blend_m: float | None = setting(
        None, "blend", "Blend width", "Merge", Number(0, 10_000, step=5),
        "The width of the strip outside the survey in which the DEM is bent to meet it.", "m",
        unset="one cell of the DEM")
    merged_cell_m: float | None = setting(
        None, "merged-cell", "Merged cell size", "Merge", Number(0.01, 1000),
        "The cell size of the merged DEM.", "m", unset="the survey's, if it fits")
    crs_tolerance_m: float | None = crs_tolerance("Merge")
    # fmt: on

    @property
    def typed_shift_m(self) -> float | None:
        return None if self.dem_shift in (None, MATCH) else _SHIFT.read(self.dem_shift)
