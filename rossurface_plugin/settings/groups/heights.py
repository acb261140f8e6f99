"""What heights are measured from, and the water that the sound goes through."""

from dataclasses import dataclass

from ...events import Triple
from ...text.zones import date_from, zone_from
from ..attachments import Attached, Attachment
from ..kinds import Choice, Number, Text
from ..spec import Declared, setting
from .shared import HEIGHT, OFFSET, ON_OR_OFF

_SOUND_SPEED = Number(1350, 1800)


@dataclass(frozen=True, kw_only=True)
class HeightsGroup(Declared):
    # fmt: off
    vertical: str = setting(
        "auto", "vertical", "Vertical", "Heights",
        Choice({"auto": "Automatic", "vehicle": "Vehicle altitude", "water": "Water surface (boat)",
                "rtk": "RTK receiver"}),
        "Where the vehicle's height comes from. Automatic holds a boat at the level of the water, "
        "and follows the autopilot's altitude for any other vehicle.", shapes_surface=True)
    heave: str = setting(
        "auto", "heave", "Heave", "Heights", Choice({"auto": "Automatic", **ON_OR_OFF.labels}),
        "Follows a boat's rise and fall in the waves by its vertical velocity. Automatic turns it "
        "on where an autopilot gives that velocity.", changes_cells=True)
    water_level_m: float | None = setting(
        None, "water-level", "Water level", "Heights", HEIGHT,
        "The height of the water in your own datum, which then becomes the surface's datum. With a "
        "tide or RTK, it is only the level that depths count from: 0 for a chart's.", "m",
        unset="from home", shapes_surface=True)
    waterline_m: float = setting(
        0.0, "waterline", "Waterline", "Heights", Number(-100, 100, step=0.05),
        "The height above the water of the vehicle's reference point, where the lever arm starts.",
        "m", shapes_surface=True)

    tide: Attachment | None = setting(
        None, "tide", "Tide", "Tide and sound speed",
        Attached("gauge.csv", patterns="*.csv *.txt *.tid *.dat"),
        "A gauge's times and levels. Heights are then in its datum. It must span the survey.",
        unset="none", shapes_surface=True)
    tide_date: str | None = setting(
        None, "tide-date", "Tide date", "Tide and sound speed", Text("2026-08-26", date_from),
        "The day of the gauge's first reading, where its file leaves that open.",
        unset="the file's", shapes_surface=True)
    tide_zone: str | None = setting(
        None, "tide-time-zone", "Tide time zone", "Tide and sound speed",
        Text("+02:00", zone_from),
        "The time zone of a gauge's file that names none: UTC, an offset, or a name such as "
        "Europe/Berlin.", unset="the file's", shapes_surface=True)
    tide_unit: str = setting(
        "auto", "tide-unit", "Tide unit", "Tide and sound speed",
        Choice({"auto": "The file's, else metres", "m": "Metres", "cm": "Centimetres",
                "mm": "Millimetres", "ft": "Feet"}),
        "The unit of a gauge's file that names none.", shapes_surface=True)
    sound_speed: Attachment | float | None = setting(
        None, "sound-speed", "Sound speed", "Tide and sound speed",
        Attached("cast.svp", patterns="*.svp *.asvp *.vel *.csv *.txt", number=_SOUND_SPEED),
        "A cast to trace each beam through, or the water's true speed in m/s.",
        unset="the sonar's", changes_cells=True)
    sonar_speed_m_s: float = setting(
        1500.0, "sonar-sound-speed", "Sonar's sound speed", "Tide and sound speed", _SOUND_SPEED,
        "The speed of sound that the sonar made its ranges with, where its messages do not say. "
        "It counts only with a Sound speed.", "m/s", changes_cells=True)

    antenna_frd: Triple = setting(
        (0.0, 0.0, 0.0), "antenna", "Antenna", "RTK heights", OFFSET,
        "Where the antenna's phase centre is, measured from the vehicle's reference point, like "
        "the lever arm. Above it is negative.", "m", shapes_surface=True)
    geoid: Attachment | float | None = setting(
        None, "geoid", "Geoid", "RTK heights",
        Attached("geoid.tif", patterns="*.tif *.gtx *.byn *.isg", number=Number(-150, 150),
                 most_bytes=2**27),
        "How far your datum lies above the ellipsoid: a grid, or one number of metres.",
        unset="the ellipsoid", shapes_surface=True)
    rtk_height: str = setting(
        "ellipsoid", "rtk-height", "RTK height", "RTK heights",
        Choice({"ellipsoid": "Ellipsoidal height", "altitude": "Altitude, set to ellipsoidal"}),
        "Choose the altitude only where the autopilot is set to give ellipsoidal heights in its "
        "place, as by bit 4 of ArduPilot's GPS_DRV_OPTIONS.", shapes_surface=True)
    rtk_hold_s: float = setting(
        5.0, "rtk-hold", "RTK hold", "RTK heights", Number(1, 3600),
        "How long after the last RTK fixed solution the autopilot's altitude may carry the height "
        "on. Later soundings are left out.", "s", shapes_surface=True)
    # fmt: on
