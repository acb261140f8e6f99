"""The settings of a plan and of coverage, declared once for the dock and the flags."""

from dataclasses import dataclass

from ..settings.kinds import Choice, File, Number, Numbers, Switch
from ..settings.of_other_files import crs_tolerance, raster_unit
from ..settings.spec import Declared, Spec, setting, specs_of

_PLACE = Numbers({"latitude": Number(-90, 90), "longitude": Number(-180, 180)})
POSITION = Spec("from", "Position", "Route", _PLACE, "Where the vehicle is.", unset="launch point")
CORNERS = {"nw": (-1, 1), "ne": (1, 1), "sw": (-1, -1), "se": (1, -1)}  # east, north


@dataclass(frozen=True, kw_only=True)
class PlanSettings(Declared):
    # fmt: off
    vehicle: str = setting(
        "boat", "vehicle", "Vehicle", "Survey lines",
        Choice({"boat": "Boat", "aircraft": "Aircraft"}),
        "An aircraft takes off, flies at its altitude, and by default turns outside the area.")
    spacing_m: float | None = setting(
        None, "spacing", "Line spacing", "Survey lines", Number(0.1, 5000),
        "The distance between survey lines.", "m", unset="from the sensor")
    direction_deg: float | None = setting(
        None, "direction", "Direction", "Survey lines", Number(-360, 360, step=5),
        "The bearing of the survey lines, clockwise from true north.", "°",
        unset="shortest route")
    speed_m_s: float | None = setting(
        None, "speed", "Speed", "Survey lines", Number(0.1, 50, step=0.1),
        "The speed over the ground.", "m/s", unset="boat 1.5, aircraft 5")

    swath_angle_deg: float = setting(
        120.0, "swath-angle", "Swath angle", "Swath", Number(1, 179, step=5),
        "The full angle that the sensor covers across the track.", "°")
    range_m: float = setting(
        100.0, "range", "Range", "Swath", Number(0.1, 12_000, step=5),
        "The longest distance that the sensor can measure.", "m")
    distance_m: float | None = setting(
        None, "distance", "Distance to ground", "Swath", Number(0.1, 11_000),
        "The usual distance from the sensor to the ground. It sets the line spacing.", "m",
        unset="boat 10, aircraft its altitude")
    overlap_percent: float = setting(
        30.0, "overlap", "Overlap", "Swath", Number(0, 95, step=5),
        "How much of a swath the next survey line covers again.", "%")

    depths: str | None = setting(
        None, "depths", "Depths or DEM", "Ground",
        File("lake.tif", patterns="*.tif *.tiff *.bag *.asc *.hgt"),
        "An earlier surface or a DEM. A boat avoids its shoals. Unless you set a line spacing, "
        "the survey lines are closer in shallow water. An aircraft follows its ground.",
        unset="none")
    level_m: float | None = setting(
        None, "level", "Level", "Ground", Number(-11_000, 9000),
        "The height of the water, or of an aircraft's launch point, in the datum of that file.",
        "m", unset="the file's, or 0")
    raster_unit: str | None = raster_unit("Ground")
    crs_tolerance_m: float | None = crs_tolerance("Ground")
    least_depth_m: float = setting(
        1.0, "least-depth", "Least depth", "Ground", Number(0, 1000, step=0.1),
        "A boat keeps out of water that is known to be shallower than this.", "m")
    no_height: str = setting(
        "auto", "no-height", "Cells with no height", "Ground",
        Choice({"auto": "Automatic", "water": "Water", "land": "Land"}),
        "What the DEM's empty cells within the area are. Automatic takes them for land in another "
        "program's grid of depths, and for water in a DEM of the land or in your own survey.")
    chart: str | None = setting(
        None, "chart", "Chart", "Ground", File("US5MA12M.000", patterns="*.000"),
        "An S-57 chart. A boat keeps off its land, its rocks, wrecks and marks, and its water that "
        "is shallower than the least depth.", unset="none")
    chart_tide_m: float = setting(
        0.0, "chart-tide", "Tide over chart datum", "Ground", Number(-20, 20, step=0.1),
        "The lowest that the water will stand above the chart's datum during the mission.", "m")
    hazard_radius_m: float = setting(
        15.0, "hazard-radius", "Hazard radius", "Ground", Number(1, 1000, step=5),
        "How far a boat stays from a rock, a wreck or a buoy that the chart shows as a point. The "
        "margin is added to it.", "m")
    least_spacing_m: float = setting(
        3.0, "min-spacing", "Minimum spacing", "Ground", Number(0.1, 5000),
        "Survey lines that follow the depths are never closer than this.", "m")
    improve: str | None = setting(
        None, "improve", "Lake map to improve", "Ground", File("lake.tif", patterns="*.tif *.tiff"),
        "A lake map. Only the further lines that would shrink its uncertainty most are planned.",
        unset="none")
    further_lines: int = setting(
        4, "further-lines", "Further lines", "Ground", Number(1, 50, whole=True),
        "How many lines are planned to improve a lake map.")

    margin_m: float = setting(
        2.0, "margin", "Margin", "Route", Number(0, 1000),
        "How far the route stays from the shore, islands and shoals.", "m")
    overshoot_m: float | None = setting(
        None, "overshoot", "Overshoot", "Route", Number(0, 1000),
        "How far the survey lines go past the edge of the area. A boat never goes towards a "
        "headland. With 0, the route stays inside the area.", "m",
        unset="boat 0, aircraft 10")
    altitude_m: float = setting(
        40.0, "altitude", "Altitude", "Route", Number(1, 3000, step=5),
        "An aircraft's height above the DEM. With no DEM, it is the height above the launch point.",
        "m")
    double_grid: bool = setting(
        False, "double-grid", "Double grid", "Route", Switch(),
        "Adds a second set of survey lines across the first.")
    cross_lines: int = setting(
        0, "cross-lines", "Cross-lines", "Route", Number(1, 100, whole=True, zero="none"),
        "The number of lines that cross the survey lines to check them. They are run last.")
    corner: str = setting(
        "auto", "corner", "Start corner", "Route",
        Choice({"auto": "Shortest route", "nw": "North-west", "ne": "North-east",
                "sw": "South-west", "se": "South-east"}),
        "Where the first survey line starts.")
    launch: tuple[float, float] | None = setting(
        None, "launch", "Launch point", "Route", _PLACE,
        "Where the vehicle starts and returns.", "°", unset="the vehicle's home, if known")
    go_home: bool = setting(
        True, "return", "Return to launch", "Route", Switch(),
        "Ends the mission at the launch point. The route back stays on the water.")
    # fmt: on

    @property
    def flies(self) -> bool:
        return self.vehicle == "aircraft"

    @property
    def speed(self) -> float:
        return self.speed_m_s or (5.0 if self.flies else 1.5)

    @property
    def distance(self) -> float:
        return self.distance_m or (self.altitude_m if self.flies else 10.0)

    @property
    def overshoot(self) -> float:
        return (10.0 if self.flies else 0.0) if self.overshoot_m is None else self.overshoot_m


@dataclass(frozen=True, kw_only=True)
class CoverageSettings(Declared):
    # fmt: off
    soundings: int = setting(
        5, "enough-soundings", "Enough soundings", "Coverage", Number(1, 250, whole=True),
        "A cell with this many soundings counts as well measured.")
    gap_m: float | None = setting(
        None, "gap-size", "Gap size", "Coverage", Number(0.02, 1000),
        "An empty place counts as a gap if a square of this size fits in it. By default it is too "
        "wide to fill. For a dense swath, the dock uses three cells, as the report does.", "m",
        unset="automatic")
    # fmt: on


COVERAGE_SPECS = specs_of(CoverageSettings)
