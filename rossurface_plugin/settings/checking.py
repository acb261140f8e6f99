"""The settings of the check points, and what a land survey is required to meet."""

from dataclasses import dataclass
from pathlib import Path

from .checks import check_export_crs
from .kinds import File, Number, Text
from .of_other_files import crs_tolerance
from .spec import Declared, setting

JOB_SECTION = "check_points"
OF_THE_TABLE = "check_points", "check_crs", "crs_tolerance_m"
TABLE_PATTERNS = "*.csv *.txt *.xyz *.xlsx *.ods"


@dataclass(frozen=True, kw_only=True)
class CheckSettings(Declared):
    # fmt: off
    check_points: str | None = setting(
        None, "check-points", "Check points", "Check points",
        File("points.csv", patterns=TABLE_PATTERNS),
        "A table of points that were surveyed in another way. It has a position, and an elevation "
        "or a pole's depth. A column named cover marks the points in vegetation.", unset="none")
    check_crs: str | None = setting(
        None, "check-crs", "CRS of the points", "Check points",
        Text("EPSG:25832", check_export_crs), "The CRS of the table's eastings and northings.",
        unset="the survey's or the export's")
    crs_tolerance_m: float | None = crs_tolerance("Check points")
    check_accuracy_m: float | None = setting(
        None, "check-accuracy", "Their accuracy", "Check points", Number(0, 10, step=0.01),
        "The RMSE of the check points' own heights. ASPRS counts it in the survey's accuracy.",
        "m", unset="not counted")
    accuracy_class_m: float = setting(
        0.1, "accuracy-class", "Accuracy class", "Land survey", Number(0.005, 10, step=0.01),
        "The ASPRS vertical accuracy class that a land survey must meet. It is the largest RMSE "
        "on open ground.", "m")
    least_density: float = setting(
        2.0, "least-density", "Least density", "Land survey", Number(0.001, 10_000),
        "The number of points that a land survey must have in a square metre.", "per m²")
    # fmt: on

    @property
    def files(self) -> list[Path]:
        return [Path(self.check_points)] if self.check_points else []
