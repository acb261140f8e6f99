"""What sources yield and the engine consumes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, StrEnum
from typing import Any, NamedTuple

Triple = tuple[float, float, float]
KeyedWarning = tuple[
    str, str
]  # a warning: its kind, which stays, and a sentence, whose figures may move


@dataclass(frozen=True, slots=True)
class Event:
    arrival_s: float  # on the ground station's clock, from the Unix epoch


@dataclass(frozen=True, slots=True)
class Tick(Event):
    """Time has passed and nothing has arrived."""


class Logged(NamedTuple):
    """The log or the recording that holds a message, and its time there before any shift."""

    input_name: str
    arrival_s: float


@dataclass(frozen=True, slots=True)
class SensorMessage(Event):
    topic: str
    fields: Mapping[str, Any]  # named as in the ROS message definition
    type_name: str = ""  # such as sensor_msgs/msg/Imu, where the source knows it
    logged: Logged | None = field(default=None, compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Depth(Event):
    """One reading of a downward rangefinder, by way of the autopilot."""

    sounder: str  # such as DISTANCE_SENSOR/194/1: the message, the component and the sensor
    boot_ms: int | None  # None where it is not on the autopilot's clock
    range_m: float  # NaN with no echo
    confidence: float = math.nan  # in per cent
    cone_rad: float = 0.0
    draft_m: float | None = None  # of the transducer, where the sounder gives it
    logged: Logged | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class NmeaLines(Event):
    """What came in on an NMEA port, for the user to see."""

    port: int  # its place in the setting, from 0
    lines: tuple[str, ...]
    addresses: tuple[str, ...]  # of the sentences that are now complete, such as GPGGA


@dataclass(frozen=True, slots=True)
class SonarTraffic(Event):
    """Bytes come from a Ping sonar's port. This is sent once a second."""

    message_ids: frozenset[int]  # of the frames among them


ELLIPSOID = "WGS 84 ellipsoid"  # as the name of a vertical datum


class VerticalReference(Enum):
    """What heights count from."""

    VEHICLE = "the autopilot's sea level"
    WATER = "the water surface"
    TABLE = "the table's own datum"
    CHART = "the file's chart datum"  # to which its depths are already reduced


@dataclass(frozen=True, slots=True, eq=False)
class TableRows(Event):
    """Rows that already have a position, as arrays. An unknown confidence or time is NaN."""

    source: str
    zero: VerticalReference
    longitudes: Any
    latitudes: Any
    down_m: Any
    tops_m: Any  # the height that each is measured down from
    confidences: Any
    times_s: Any
    are_depths: bool = True  # as a sounder gave them, and not finished heights
    intensities: Any = None  # on the file's own scale; None if its format has none
    tvu_m: Any = None  # the file's own uncertainties at 95 %, or None
    thu_m: Any = None
    datum: str = ""  # what the file says that its finished heights count from
    datum_code: str = ""  # their vertical CRS, such as EPSG:5703
    water_level_m: float | None = None  # in those heights
    classes: Any = None  # as ASPRS numbers them, if the file tells the ground from the rest
    crs: str = ""  # that the file gave its positions in; empty for a receiver's own degrees
    numbers: Any = None  # of the rows in the file, rising, where settings decide which are skipped

    def part(self, rows: Any) -> "TableRows":
        names = ["longitudes", "latitudes", "down_m", "tops_m", "confidences", "times_s"]
        optional = "intensities", "tvu_m", "thu_m", "classes", "numbers"
        names += [name for name in optional if getattr(self, name) is not None]
        return replace(self, **{name: getattr(self, name)[rows] for name in names})


class SwathPing(NamedTuple):
    """One head's ping, as the sonar placed it. Arrays have a row for each beam, or are None.

    Places are level: forward and to starboard of the position, and down from the file's zero.
    """

    time_s: float
    longitude: float
    latitude: float
    heading_deg: float
    transducer_frd: Triple
    beams_frd: Any  # NaN where there was no echo
    is_flagged: Any
    intensities_db: Any
    position_sd_m: float = math.nan
    detection_sds_m: Any = None  # the sonar's own part of the vertical uncertainty
    vertical_sds_m: Any = None  # the total, like the next
    horizontal_sds_m: Any = None
    number: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class SwathPings(Event):
    """Some pings of a multibeam's file."""

    source: str
    zero: VerticalReference
    pings: tuple[SwathPing, ...]


@dataclass(frozen=True, slots=True)
class LineSpacing(Event):
    """How far apart a single beam's soundings lie in the files that follow."""

    along_m: float
    across_m: float


@dataclass(frozen=True, slots=True)
class SystemTime(Event):
    unix_s: float  # by the autopilot's clock, which its GPS sets
    is_sure: bool = False  # that it has, before any fix is heard of


class Firmware(Enum):
    ARDUPILOT = "ArduPilot"
    PX4 = "PX4"
    OTHER = "another, or not known"


@dataclass(frozen=True, slots=True)
class Heartbeat(Event):
    """A ground rover, and a vehicle of unknown type, is none of the three."""

    system: int  # 0 where the source does not tell it
    is_boat: bool = False
    is_sub: bool = False
    is_aircraft: bool = False
    firmware: Firmware = Firmware.OTHER
    is_receiver: bool = False  # a GPS with no autopilot, whose position is its antenna's
    tells_heave: bool = True  # its positions have a vertical velocity


@dataclass(frozen=True, slots=True)
class Battery(Event):
    volts: float


@dataclass(frozen=True, slots=True)
class Attitude(Event):
    boot_ms: int
    euler_rad: Triple  # roll, pitch, yaw
    rates_rad_s: Triple  # about the body's axes


@dataclass(frozen=True, slots=True)
class GeodeticPosition:
    latitude: float
    longitude: float
    altitude_m: float  # above the autopilot's sea level


@dataclass(frozen=True, slots=True)
class Position(Event):
    boot_ms: int
    place: GeodeticPosition
    velocity_ned: Triple
    over_home_m: float | None = None  # None where the source does not tell it


@dataclass(frozen=True, slots=True)
class Velocity(Event):
    """The part of a position message that is valid before the vehicle has a global fix."""

    boot_ms: int
    velocity_ned: Triple
    over_home_m: float  # for a sub, over the surface


@dataclass(frozen=True, slots=True)
class LocalPosition(Event):
    boot_ms: int
    ned: Triple  # from the local zero
    velocity_ned: Triple


Motion = Attitude | Position | Velocity | LocalPosition
MOTIONS = Attitude, Position, LocalPosition, Velocity  # `isinstance` is quicker with a tuple


@dataclass(frozen=True, slots=True)
class Home(Event):
    place: GeodeticPosition


@dataclass(frozen=True, slots=True)
class Origin(Event):
    """The EKF origin, where the vehicle's local frames start."""

    place: GeodeticPosition


class FixType(IntEnum):
    """The kinds of GNSS fix, from the worst to the best."""

    NONE = 0
    FLAT = 1
    PLAIN = 2
    DGPS = 3
    RTK_FLOAT = 4
    RTK_FIXED = 5

    @property
    def label(self) -> str:
        return ("no fix", "2D fix", "3D fix", "DGPS", "RTK float", "RTK fixed")[self]


@dataclass(frozen=True, slots=True)
class Antenna:
    """The antenna's position from the receiver itself, before the autopilot's filter."""

    boot_ms: int | None  # None where the fix's time is not on the autopilot's clock
    place: GeodeticPosition
    ellipsoid_m: float  # NaN if it is not told


@dataclass(frozen=True, slots=True)
class GpsStatus(Event):
    fix: FixType
    geoid_m: float | None  # the receiver's sea level above the ellipsoid
    satellites: int | None = None
    hdop: float | None = None
    antenna: Antenna | None = None  # of an RTK fixed solution alone
    altitude_m: float | None = None  # the receiver's own, above its sea level
    accuracy_m: tuple[float, float] | None = None  # its stated deviations: on one axis, in height

    @property
    def has_fix(self) -> bool:
        return self.fix >= FixType.PLAIN


@dataclass(frozen=True, slots=True)
class EkfStatus(Event):
    has_position: bool


class Link(StrEnum):
    """The names of the links that the engine tells apart."""

    ROSBRIDGE = "rosbridge"
    MAVLINK = "MAVLink"
    NMEA = "NMEA"
    PING = "Ping"


@dataclass(frozen=True, slots=True)
class LinkChange(Event):
    link: str  # its name
    up: bool
    problem: str = ""  # empty while a link that is not up has yet to fail


@dataclass(frozen=True, slots=True)
class OnlyLink(Event):
    """The files that follow take both the soundings and the pose from one link."""

    link: Link


@dataclass(frozen=True, slots=True)
class Topics(Event):
    """The sensor topics that rosbridge offers, and why none of them can be used, if so."""

    types: Mapping[str, str] | None  # None where rosapi does not answer
    problem: str = ""


class Skip(Enum):
    """Why a whole frame, packet, message or fix was left out."""

    MALFORMED_FRAME = "malformed rosbridge frames"
    MALFORMED_PACKET = "malformed MAVLink packets"
    MALFORMED_MESSAGE = "malformed sensor messages"
    MALFORMED_POSE = "malformed pose messages"
    DAMAGED_SENTENCE = "damaged NMEA sentences"
    DAMAGED_FRAME = "damaged Ping frames"
    EMPTY_MESSAGE = "empty sensor messages"
    BACKLOG = "messages that this computer had no time for"
    WILD_FIX = "wild fixes"


@dataclass(frozen=True, slots=True)
class Skipped(Event):
    reason: Skip
    count: int = 1


@dataclass(frozen=True, slots=True)
class Remark(Event):
    """Plain information on how a source was read. A Notice, in contrast, is shown as a warning."""

    text: str


@dataclass(frozen=True, slots=True)
class Notice(Event):
    """Something about the source that the surveyor should know."""

    text: str
    kind: str = ""  # a later notice of one kind replaces it, and one with no text withdraws it
