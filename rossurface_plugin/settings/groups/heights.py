"""Settings of the vertical datum, the tide, the sound speed and RTK heights."""

from dataclasses import dataclass

from ...events import Triple
from ...text.zones import date_from, zone_from
from ..attachments import Attached, Attachment
from ..kinds import Choice, Number, Text
from ..sound_speed import CAST_PATTERNS, SoundSpeed
from ..spec import Declared, Scope, setting
from .shared import HEIGHT, OFFSET, ON_OR_OFF

_SOUND_SPEED = Number(1350, 1800)


@dataclass(frozen=True, kw_only=True)
class HeightsGroup(Declared):
    # fmt: off
    vertical: str = setting(
        "auto", "vertical", "Height source", "Heights",
        Choice({"auto": "Automatic", "vehicle": "Vehicle altitude", "water": "Water surface (boat)",
                "rtk": "RTK receiver"}),
        "Where the vehicle's height comes from. Automatic keeps a boat at the water level, and "
        "uses the autopilot's altitude for any other vehicle.", scope=Scope.SURFACE | Scope.MAVLINK)
    heave: str = setting(
        "auto", "heave", "Heave", "Heights", Choice({"auto": "Automatic", **ON_OR_OFF.labels}),
        "Corrects for the rise and fall of a boat in waves, using its vertical velocity. "
        "Automatic turns this on if the autopilot sends that velocity.", scope=Scope.SOUNDINGS)
    water_level_m: float | None = setting(
        None, "water-level", "Water level", "Heights", HEIGHT,
        "The height of the water in your own datum. The surface is then in that datum. With a "
        "tide or RTK, this only sets the level that depths are measured from: enter 0 for depths "
        "below chart datum.", "m", unset="home altitude, or 0",
        scope=Scope.SURFACE | Scope.PER_SESSION | Scope.SITE)
    waterline_m: float = setting(
        0.0, "waterline", "Waterline", "Heights", Number(-100, 100, step=0.05),
        "The height of the vehicle's reference point above the water. The lever arm starts at "
        "that point.", "m", scope=Scope.SURFACE | Scope.PER_SESSION)
    unknowns: str = setting(
        "ask", "unknowns", "Unknown values", "Heights", Choice({"ask": "Ask", "assume": "Assume"}),
        "What happens if the data do not give a sound speed, a unit or the meaning of a column, "
        "and a wrong guess is likely. Assume takes the usual value, with a warning.",
        scope=Scope.INPUT | Scope.SITE)

    tide: Attachment | None = setting(
        None, "tide", "Tide", "Tide and sound speed",
        Attached("gauge.csv", patterns="*.csv *.txt *.tid *.dat"),
        "A file of times and water levels from a tide gauge. It must cover the whole time of the "
        "survey. Heights are then in the gauge's datum.", unset="none",
        scope=Scope.SURFACE | Scope.PER_SESSION | Scope.SITE)
    tide_date: str | None = setting(
        None, "tide-date", "Tide date", "Tide and sound speed", Text("2026-08-26", date_from),
        "The date of the first reading in the tide file. It is needed if the file's dates are "
        "missing or ambiguous.", unset="from the file",
        scope=Scope.SURFACE | Scope.PER_SESSION | Scope.SITE)
    tide_zone: str | None = setting(
        None, "tide-time-zone", "Tide time zone", "Tide and sound speed", Text("+02:00", zone_from),
        "The time zone of the tide file, if the file does not state one. Enter UTC, an offset "
        "such as +02:00, or a name such as Europe/Berlin.", unset="from the file",
        scope=Scope.SURFACE | Scope.PER_SESSION | Scope.SITE)
    tide_unit: str = setting(
        "auto", "tide-unit", "Tide unit", "Tide and sound speed",
        Choice({"auto": "From the file, or m", "m": "Metres", "cm": "Centimetres",
                "mm": "Millimetres", "ft": "Feet"}),
        "The unit of the levels in the tide file, if the file does not state one.",
        scope=Scope.SURFACE | Scope.PER_SESSION | Scope.SITE)
    sound_speed: Attachment | float | None = setting(
        None, "sound-speed", "Sound speed", "Tide and sound speed",
        SoundSpeed("cast.svp", patterns=CAST_PATTERNS, number=_SOUND_SPEED),
        "The true speed of sound in the water in m/s, or a file with a sound speed profile (a "
        "cast). Each beam is ray-traced through a profile. You can also give the kind of water and "
        "its temperature, such as fresh:8 or sea:64F.", unset="as set in the sonar",
        scope=Scope.SOUNDINGS | Scope.SITE)
    sonar_speed_m_s: float = setting(
        1500.0, "sonar-sound-speed", "Sonar's sound speed", "Tide and sound speed", _SOUND_SPEED,
        "The speed of sound that the sonar used to calculate its ranges, if its messages do not "
        "state it. It is used when Sound speed is set. A Ping sonar that is started from here is "
        "set to it.", "m/s", scope=Scope.SOUNDINGS)

    antenna_frd: Triple = setting(
        (0.0, 0.0, 0.0), "antenna", "Antenna offset", "RTK heights", OFFSET,
        "The position of the antenna's phase centre, measured from the vehicle's reference point. "
        "Down is negative for an antenna above that point.", "m",
        scope=Scope.SURFACE | Scope.PER_SESSION)
    geoid: Attachment | float | None = setting(
        None, "geoid", "Geoid", "RTK heights",
        Attached("geoid.tif", patterns="*.tif *.gtx *.byn *.isg", number=Number(-150, 150),
                 most_bytes=2**27),
        "The height of your datum above the ellipsoid. Give a geoid grid file, or one number in "
        "metres.", unset="the ellipsoid", scope=Scope.SURFACE | Scope.SITE)
    rtk_height: str = setting(
        "ellipsoid", "rtk-height", "RTK height", "RTK heights",
        Choice({"ellipsoid": "Ellipsoidal height", "altitude": "Altitude (set to ellipsoidal)"}),
        "Which of the receiver's values is the height above the ellipsoid. Choose Altitude only "
        "if the autopilot is set to send ellipsoidal heights as its altitude, for example by bit "
        "4 of ArduPilot's GPS_DRV_OPTIONS.", scope=Scope.SURFACE | Scope.PER_SESSION)
    rtk_hold_s: float = setting(
        5.0, "rtk-hold", "RTK hold time", "RTK heights", Number(1, 3600),
        "When the RTK fixed solution is lost, the height follows the autopilot's altitude for "
        "this long. Later soundings are left out.", "s", scope=Scope.SURFACE | Scope.PER_SESSION)
    # fmt: on
