"""How the survey is going, in the words that both the dock and the command show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from ...events import GpsStatus, Skip
from ...navigation.static_transforms import OfferedMount
from ...sensors import PointStatus
from ...surface import TILE
from ...surface.cave import CHUNK, TILES_A_CHUNK
from ...surface.passes import Disagreement
from ...units import METRE, LengthUnit
from ..automatic.sensor_facts import SensorFacts
from .clearance import ALARM, Below
from .ground_status import GroundOrigin, GroundStatus
from .rates import Rates

COVERAGE_IS_OFF = "Coverage is off, because it needs a floor that is georeferenced."
_REAL_TIME = 0.02  # a clock rate this near to 1 is not shown
_NOTHING_BELOW = Below()
_UNKNOWN_SENSOR = SensorFacts()
_NOT_GROUND = PointStatus.ABOVE_GROUND, PointStatus.LOW_NOISE, PointStatus.HIGH_NOISE


class State(Enum):
    CONNECTING = "Connecting"
    NO_ROSBRIDGE = "No rosbridge"
    NO_NMEA = "No NMEA"
    NO_SONAR = "No sonar"
    NO_TOPIC = "No topic"
    NO_DATA = "No data"
    NO_VEHICLE = "No vehicle"
    NO_POSITION = "No position"
    NO_POSE = "No pose"
    NO_HOME = "No home"
    NO_TIDE = "No tide"
    NO_RTK = "No RTK"
    BAD_MESSAGES = "Bad messages"
    EMPTY_MESSAGES = "Empty messages"
    NO_VALID_POINTS = "No valid points"
    SURFACE_FULL = "Surface full"
    FRAME_CHANGED = "Frame changed"
    ACCUMULATING = "Accumulating"


@dataclass(frozen=True)
class VehiclePose:
    x: float
    y: float
    height_m: float
    heading_deg: float  # clockwise from grid north


@dataclass(frozen=True)
class Underway:
    speed_m_s: float  # over the ground
    heading_deg: float  # from true north

    @property
    def knots(self) -> float:
        return self.speed_m_s * 3600 / 1852


@dataclass(frozen=True)
class SensorStatus:
    """One of several sensors."""

    name: str
    channel: str  # empty for the first
    status: "Status"  # as if it were the only one, but the first sensor's has the points of all

    @property
    def line(self) -> str:
        status = self.status
        parts = status.state.value, status.sensor, status.rate_line.partition(" · ")[0]
        return f"{self.name}: {' · '.join(filter(None, parts))}"


@dataclass(frozen=True)
class Status:
    state: State
    advice: str  # what is wrong and what to do; empty when all is well
    link: str  # empty for files
    topic: str
    sensor: str  # the topic, its type, and how its frame is treated
    topics: Mapping[str, str] | None  # None until rosbridge has listed them
    messages: int
    points: Mapping[PointStatus, int]
    skipped: Mapping[Skip, int]
    rates: Rates
    spike_filter: str  # why the filter is idle; empty while it works
    is_volume: bool
    is_georeferenced: bool
    is_pinned: bool  # georeferenced by a pin, which may be left over from another site
    cells: int  # of a floor
    cell_m: float
    tiles: int
    max_tiles: int
    room: int  # how many tiles fit in memory
    estimator: str
    disagreement: Disagreement | None  # between passes
    chunks: int  # of a volume
    triangles: int
    vertical_reference: str
    water_level_m: float | None
    vehicle: VehiclePose | None
    navigation: str  # where the pose comes from
    gps: GpsStatus | None
    clock_rate: float
    battery_v: float | None
    active_warnings: Mapping[str, str]  # by kind, which stays the same while the figures change
    remarks: tuple[str, ...] = ()  # how the files were read
    below: Below = _NOTHING_BELOW
    chosen: str = ""  # the automatic settings, as a line
    fill_cells: int = 0  # the widest gap that is filled
    underway: Underway | None = None  # None unless the position is fresh
    depth_m: float | None = None  # of the water under a boat, now
    sentences: tuple[tuple[int, str], ...] = ()  # the latest NMEA lines, each with its port
    sensor_facts: SensorFacts = _UNKNOWN_SENSOR
    time_span_s: tuple[float, float] | None = None  # of the soundings, as rejections count time
    is_under_water: bool = False  # the surface is a bed, and not dry ground
    ground: GroundStatus | None = None  # None unless the surface is only the ground
    offered_mount: OfferedMount | None = None  # from /tf_static, unless it is in use
    sensors: tuple[SensorStatus, ...] = ()  # empty unless there are several
    unknown: tuple[str, ...] = ()  # the settings that the user must give, by name

    @property
    def alarm(self) -> str:
        """The low-clearance warning, which is urgent."""
        return self.active_warnings.get(ALARM, "")

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings about the surface, without the alarm."""
        return tuple(text for kind, text in self.active_warnings.items() if kind != ALARM)

    @property
    def last_warnings(self) -> list[str]:
        """The warnings for a finished surface, including that a change of frame ended it early."""
        if self.state is not State.FRAME_CHANGED:
            return list(self.warnings)
        cause = self.advice.partition(". ")[0]
        return [*self.warnings, f"{cause}. The points after that were left out."]

    @property
    def points_used(self) -> int:
        return self.points[PointStatus.KEPT]

    @property
    def left_out(self) -> int:
        """Messages that arrived, and that this computer had no time for."""
        return self.skipped.get(Skip.BACKLOG, 0)

    @property
    def is_thinned(self) -> bool:
        return self.left_out > 0

    @property
    def has_quick_ground(self) -> bool:
        return self.ground is not None and self.ground.origin is GroundOrigin.QUICK

    @property
    def is_provisional(self) -> bool:
        """Whether a rebuild from the recording gives a better surface than this live one."""
        return self.is_thinned or self.has_quick_ground

    @property
    def has_surface(self) -> bool:
        return bool(self.cells or self.triangles)

    @property
    def can_cover(self) -> bool:
        """Whether the coverage of an area on the map means anything for this surface."""
        return self.is_georeferenced and not self.is_volume

    @property
    def area(self) -> str:
        area_m2 = self.cells * self.cell_m**2
        return f"{area_m2 / 1e4:,.2f} ha" if area_m2 >= 1e4 else f"{area_m2:,.0f} m²"

    @property
    def headline(self) -> str:
        return self.headline_in(METRE)

    def headline_in(self, unit: LengthUnit) -> str:
        cell, area = f"{self.cell_m:g} m", self.area
        if not unit.is_metric:
            cell, area = unit.size_text(self.cell_m), unit.area_text(self.cells * self.cell_m**2)
        size = f"{self.cells:,} cells of {cell} · {area}"
        if self.is_volume:
            size = f"{self.triangles:,} triangles · voxels of {cell}"
        elif self.estimator != "mean":
            size += f" · {'CUBE' if self.estimator == 'cube' else self.estimator}"
        if self.ground:
            size += " · quick ground" if self.has_quick_ground else " · ground"
        if self.is_thinned:
            size += " · thinned"
        if not self.is_georeferenced:
            return f"{size} · not georeferenced"
        return f"{size} · placed by the pin" if self.is_pinned else size

    def lines(
        self, drawn: str = "", areas: Sequence[str] = (), recording: str = ""
    ) -> list[tuple[str, str]]:
        """Returns the status lines as (subject, text). The arguments are the caller's own lines."""
        room = f"{self.tiles:,} / {self.room:,} tiles of {TILE}²"
        if self.tiles > self.room:
            room = f"{self.tiles:,} tiles of {TILE}², the far ones on the disk"
        if self.is_volume:
            room = f"{self.chunks:,} / {self.max_tiles // TILES_A_CHUNK:,} chunks of {CHUNK}³"
        lines = [
            ("Below", self.below.line if self.below != _NOTHING_BELOW or self.has_surface else ""),
            ("Link", self.link),
            *self._sensor_lines(),
            ("Surface", f"{room} · {self.headline}"),
            ("Ground", self.ground.line if self.ground else ""),
            ("Passes", self.disagreement.line if self.disagreement else ""),
            *(("Area", area) for area in areas),
            ("Drawn", drawn),
            ("Pose", self._pose_line()),
            ("Record", recording),
        ]
        return [(subject, text) for subject, text in lines if text]

    def totals(self, with_passes: bool = True) -> list[str]:
        """Returns lines that account for every point and message."""
        used = f"{self.points_used:,} points used"
        if self.messages:
            used += f", from {self.messages:,} messages"
        lines = [used] if self.messages or self.points_used else []
        counts = {why: f"{n:,} {why.label}" for why, n in self.points.items() if why and n}
        if self.ground:
            others = (counts.pop(why) for why in _NOT_GROUND if why in counts)
            lines.append(f"Classes: {', '.join([f'{self.points_used:,} ground', *others])}")
            lines.append(f"Ground {self.ground.line}")
        if dropped := list(counts.values()):
            lines.append(f"Points dropped: {', '.join(dropped)}")
        if skipped := [f"{why.value}: {n:,}" for why, n in self.skipped.items() if n]:
            lines.append(f"Skipped {'; '.join(skipped)}")
        if self.disagreement and with_passes:
            lines.append(f"Passes {self.disagreement.line}")
        if self.has_surface:
            lines.append(f"Heights: {self.vertical_reference}")
        return lines + [remark.removesuffix(".") for remark in self.remarks]

    def _sensor_lines(self) -> list[tuple[str, str]]:
        if not self.sensors:
            return [("Topic", self.sensor), ("Chosen", self.chosen), ("Rate", self.rate_line)]
        chosen = (f"{e.name}: {e.status.chosen}" for e in self.sensors if e.status.chosen)
        return [*(("Sensor", e.line) for e in self.sensors), *(("Chosen", e) for e in chosen)]

    @property
    def rate_line(self) -> str:
        rates = self.rates
        if not rates.messages:
            return "0 msg/s" if self.messages else ""
        share = rates.spikes / rates.points if rates.points else 0.0
        dropped = f"{rates.spikes:,.0f} spikes dropped ({share:.1%})"
        spikes = dropped if rates.spikes else self.spike_filter or dropped
        return (
            f"{rates.messages:,.{1 if rates.messages < 9.5 else 0}f} msg/s · "
            f"{rates.points:,.0f} points/s in · {rates.sampled:,.0f} sampled · "
            f"{rates.averaged:,.0f} averaged · {spikes}"
        )

    def _pose_line(self) -> str:
        parts = [self.navigation if self.vehicle else "none yet"]
        if gps := self.gps:
            satellites = f", {gps.satellites} satellites" if gps.satellites else ""
            parts.append(gps.fix.label + satellites)
        if abs(self.clock_rate - 1) > _REAL_TIME:
            parts.append(f"autopilot clock ×{self.clock_rate:.1f}")
        if self.battery_v:
            parts.append(f"battery {self.battery_v:.1f} V")
        return " · ".join(parts)
