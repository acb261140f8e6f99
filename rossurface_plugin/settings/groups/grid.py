"""The cells, their uncertainty, and what they are judged against."""

from dataclasses import dataclass

from ...events import Triple
from ..checks import check_grid_crs
from ..kinds import Choice, File, Number, Numbers, Text
from ..orders import ORDERS
from ..spec import Declared, setting
from .shared import AUTOMATIC

USUAL_CELL_M = 0.3
USUAL_FILL_CELLS, MOST_FILL_CELLS = 4, 64


@dataclass(frozen=True, kw_only=True)
class GridGroup(Declared):
    # fmt: off
    cell_m: float | None = setting(
        None, "cell", "Cell size", "Grid", Number(0.02, 100, step=0.1),
        "The side of one cell, or of a voxel. The automatic size suits the spacing of the "
        "soundings.", "m", unset=AUTOMATIC, shapes_surface=True)
    estimator: str = setting(
        "mean", "estimator", "Estimator", "Grid",
        Choice({"mean": "Mean", "cube": "CUBE", "median": "Median", "lowest": "Lowest"}),
        "How a cell's soundings become one height. CUBE outvotes fish and bubbles; the median and "
        "the lowest find ground under vegetation. A cave has no use for it.", shapes_surface=True)
    min_samples: float = setting(
        1.0, "min-samples", "Min samples", "Grid", Number(0.3, 100, step=0.5),
        "Ground that has fewer gets a mesh up to 16 times coarser. A message gives a cell one "
        "sample, or a third for a lone point. A voxel with fewer is left out.")
    fill_m: float | None = setting(
        None, "fill", "Fill holes up to", "Grid", Number(0.02, 1600, zero="off", step=0.5),
        f"Gaps this wide, and at most {MOST_FILL_CELLS} cells, are interpolated. The outline "
        "does not grow, and a cliff is not bridged. The automatic width spans the usual gap "
        "between soundings, or between a single beam's lines.", "m", unset=AUTOMATIC)
    memory: int = setting(
        0, "memory", "Memory", "Grid", Number(1, 100_000, whole=True, zero="unlimited"),
        "With a limit, a cell averages this many messages and then follows a moving average, so "
        "later passes count for more. It applies to the mean alone.", "samples")
    max_tiles: int = setting(
        16_384, "max-tiles", "Max tiles", "Grid", Number(1, 1_000_000, whole=True, step=1024),
        "The most tiles of 32 × 32 cells to hold in memory, and at most this many times 8 KB: "
        "far ones wait on the disk. A cave has no such relief, and each chunk of 16³ voxels counts "
        "as four.")
    crs: str | None = setting(
        None, "crs", "CRS", "Grid", Text("EPSG:32632", check_grid_crs),
        "The projected CRS of the grid.", unset="UTM zone of the first fix", shapes_surface=True)

    position_sd_m: tuple[float, float] | None = setting(
        None, "position-sd", "Position SD", "Uncertainty",
        Numbers(dict.fromkeys(("horizontal", "vertical"), Number(0, 100, step=0.01))),
        "The standard deviations of the vehicle's position, and of its height over the datum.", "m",
        unset="by the fix", changes_cells=True)
    attitude_sd_deg: tuple[float, float] | None = setting(
        None, "attitude-sd", "Attitude SD", "Uncertainty",
        Numbers(dict.fromkeys(("tilt", "heading"), Number(0, 30, step=0.05))),
        "The standard deviations of roll and pitch, and of the heading, the mount's included.", "°",
        unset="by the profile", changes_cells=True)
    range_sd: Triple | None = setting(
        None, "range-sd", "Range SD", "Uncertainty",
        Numbers(dict.fromkeys(("noise", "share", "scale"), Number(0, 20, step=0.01))),
        "The standard deviations of a range: its noise in metres, its noise in per cent of it, and "
        "the error of its scale in per cent, as from the sound speed.", unset="by the profile",
        changes_cells=True)
    beam_sd_deg: float | None = setting(
        None, "beam-sd", "Beam angle SD", "Uncertainty", Number(0, 30, step=0.05),
        "The standard deviation of where in its beam an echo comes from.", "°",
        unset="by the profile", changes_cells=True)
    timing_sd_ms: float | None = setting(
        None, "timing-sd", "Timing SD", "Uncertainty", Number(0, 2000),
        "The standard deviation of a point's time against the pose's.", "ms",
        unset="20, or 5 with stamps", changes_cells=True)

    order: str = setting(
        "1a", "order", "IHO order", "Quality",
        Choice({name: order.label for name, order in ORDERS.items()}),
        "The order of IHO S-44 that each cell's uncertainty is judged against.")
    object_m: float = setting(
        0.3, "object-height", "Object height", "Quality", Number(0.05, 50, step=0.1),
        "The least height over the bed of what is listed as an object.", "m")

    reference: str | None = setting(
        None, "reference", "Reference", "Reference",
        File("last-year.tif", patterns="*.tif *.tiff *.hgt *.bag *.asc *.vrt"),
        "A DEM or an earlier survey, for the Difference look and the export's difference band.",
        unset="none")
    # fmt: on
