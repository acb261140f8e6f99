"""Settings of the grid, its uncertainty and its quality checks."""

from dataclasses import dataclass

from ...events import Triple
from ..checks import check_grid_crs
from ..kinds import Choice, File, Number, Numbers, Text
from ..orders import ORDERS
from ..spec import Declared, Scope, setting
from .shared import AUTOMATIC

USUAL_CELL_M = 0.3
USUAL_FILL_CELLS, MOST_FILL_CELLS = 4, 64


@dataclass(frozen=True, kw_only=True)
class GridGroup(Declared):
    # fmt: off
    cell_m: float | None = setting(
        None, "cell", "Cell size", "Grid", Number(0.02, 100, step=0.1),
        "The side of one cell, or of one voxel in a cave. The automatic size follows the spacing "
        "of the soundings.", "m", unset=AUTOMATIC, scope=Scope.SURFACE)
    estimator: str = setting(
        "mean", "estimator", "Estimator", "Grid",
        Choice({"mean": "Mean", "cube": "CUBE", "median": "Median", "lowest": "Lowest",
                "highest": "Highest (shoalest)"}),
        "How the soundings in a cell are combined into one height. CUBE rejects fish and bubbles. "
        "Highest keeps the least depth, for navigation. It is not used for a cave.",
        scope=Scope.SURFACE)
    min_samples: float = setting(
        1.0, "min-samples", "Minimum samples", "Grid", Number(0.3, 100, step=0.5),
        "Ground with fewer samples is drawn with a mesh up to 16 times coarser. In a cave, a "
        "voxel with fewer is left out. Each message adds one sample to a cell, or a third of a "
        "sample if it has only one point there.", scope=Scope.RESULT)
    fill_m: float | None = setting(
        None, "fill", "Fill holes up to", "Grid", Number(0.02, 1600, zero="off", step=0.5),
        f"Gaps up to this width, and up to {MOST_FILL_CELLS} cells, are interpolated. Nothing is "
        "filled outside the surveyed outline or across a cliff. The automatic width covers the "
        "usual gap between soundings, or between the survey lines of a single beam.", "m",
        unset=AUTOMATIC, scope=Scope.RESULT)
    memory: int = setting(
        0, "memory", "Averaging window", "Grid", Number(1, 100_000, whole=True, zero="unlimited"),
        "After this many samples, a cell follows a moving average, so that later passes count "
        "more than earlier ones. It applies only to the Mean estimator.",
        scope=Scope.INPUT)
    max_tiles: int = setting(
        16_384, "max-tiles", "Memory limit", "Grid", Number(1, 1_000_000, whole=True, step=1024),
        "The surface may use this number times 8 KB of memory, so 16384 is 128 MB. It also holds "
        "no more than this number of tiles of 32 × 32 cells. Distant tiles are moved to the disk. "
        "A cave must fit in memory, and each block of 16³ voxels counts as four tiles.", "× 8 KB",
        scope=Scope.RESULT)
    crs: str | None = setting(
        None, "crs", "CRS", "Grid", Text("EPSG:32632", check_grid_crs),
        "The projected coordinate reference system of the grid. By default it is the UTM zone "
        "of the first GPS fix.", unset="the local UTM zone",
        scope=Scope.SURFACE | Scope.SITE)

    ground: str = setting(
        "auto", "ground", "Ground", "Bare ground",
        Choice({"auto": "Automatic", "on": "Bare ground only",
                "off": "All returns"}),
        "Which of a lidar's returns make the surface. Bare ground only (on) leaves out trees, "
        "buildings and noise. Automatic uses the ground class of a LAS file that has one. "
        "A sonar's soundings are never classified.", scope=Scope.SURFACE | Scope.SITE)
    ground_tolerance_m: float | None = setting(
        None, "ground-tolerance", "Ground tolerance", "Bare ground", Number(0.03, 3, step=0.05),
        "On level ground, a return up to this far above the lowest ones is ground. The automatic "
        "value follows the scatter of the returns on open ground, from 0.15 to 0.5 m.", "m",
        unset=AUTOMATIC, scope=Scope.SURFACE | Scope.SITE)

    position_sd_m: tuple[float, float] | None = setting(
        None, "position-sd", "Position SD", "Uncertainty",
        Numbers(dict.fromkeys(("horizontal", "vertical"), Number(0, 100, step=0.01))),
        "The standard deviations of the vehicle's horizontal position and of its height above the "
        "datum.", "m", unset="from the GPS fix", scope=Scope.SOUNDINGS)
    attitude_sd_deg: tuple[float, float] | None = setting(
        None, "attitude-sd", "Attitude SD", "Uncertainty",
        Numbers(dict.fromkeys(("tilt", "heading"), Number(0, 30, step=0.05))),
        "The standard deviations of the tilt (roll and pitch) and of the heading. Include the "
        "error of the mount angles.", "°", unset="from the sensor profile", scope=Scope.SOUNDINGS)
    range_sd: Triple | None = setting(
        None, "range-sd", "Range SD", "Uncertainty",
        Numbers(dict.fromkeys(("noise", "share", "scale"), Number(0, 20, step=0.01))),
        "Three standard deviations of a range: the fixed noise in metres, the noise in per cent "
        "of the range, and the scale error in per cent. A wrong sound speed causes a scale error.",
        unset="from the sensor profile", scope=Scope.SOUNDINGS)
    beam_sd_deg: float | None = setting(
        None, "beam-sd", "Beam angle SD", "Uncertainty", Number(0, 30, step=0.05),
        "The standard deviation of the direction of an echo within its beam.", "°",
        unset="from the sensor profile", scope=Scope.SOUNDINGS)
    timing_sd_ms: float | None = setting(
        None, "timing-sd", "Timing SD", "Uncertainty", Number(0, 2000),
        "The standard deviation of the time error between a point and the vehicle's pose.", "ms",
        unset="20, or 5 with stamps", scope=Scope.SOUNDINGS)

    order: str = setting(
        "1a", "order", "IHO order", "Quality",
        Choice({name: order.label for name, order in ORDERS.items()}),
        "The uncertainty of each cell is checked against this order of IHO S-44.",
        scope=Scope.RESULT)
    object_m: float = setting(
        0.3, "object-height", "Object height", "Quality", Number(0.05, 50, step=0.1),
        "Anything that stands at least this high above the bed is listed as an object.", "m",
        scope=Scope.RESULT)

    reference: str | None = setting(
        None, "reference", "Reference surface", "Reference",
        File("last-year.tif", patterns="*.tif *.tiff *.hgt *.bag *.asc *.vrt"),
        "A DEM or an earlier survey to compare with. The Difference display mode and the exported "
        "difference band use it.", unset="none", scope=Scope.RESULT | Scope.LOCAL | Scope.SITE)
    # fmt: on
