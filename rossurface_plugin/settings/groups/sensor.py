"""Settings of the sensor's mount, filters and timing, and of imported tables."""

from dataclasses import dataclass

from ...events import Triple
from ...text.zones import zone_from
from ..attachments import Attached, Attachment
from ..checks import crs_on_earth
from ..columns import column_roles, no_echo_values, table_choices
from ..kinds import Choice, Number, Numbers, Text
from ..spec import Declared, Scope, setting
from .shared import ANGLE, AUTOMATIC, HEIGHT, OFFSET, ON_OR_OFF

DEEPEST_M = 12_000.0
_ATTITUDE = {"roll": ANGLE, "pitch": ANGLE, "yaw": ANGLE}
_POSITION = {"latitude": Number(-90, 90), "longitude": Number(-180, 180), "altitude": HEIGHT}


@dataclass(frozen=True, kw_only=True)
class SensorGroup(Declared):
    # fmt: off
    mount_deg: Triple | None = setting(
        None, "mount", "Mount angles", "Mount", Numbers(_ATTITUDE),
        "How the sensor is turned on the vehicle, as roll, pitch and yaw (ZYX Euler angles). A "
        "sensor that looks down has 0,-90,0, or 0,0,0 if it sends SonarDetections. The automatic "
        "mount looks down.", "°", unset=AUTOMATIC, scope=Scope.SOUNDINGS)
    bias_deg: Triple = setting(
        (0.0, 0.0, 0.0), "bias", "Biases", "Mount",
        Numbers(dict.fromkeys(_ATTITUDE, Number(-45, 45, step=0.1))),
        "Turns the mount about the vehicle's own axes, as the patch test reports it. A positive "
        "roll swings a downward beam to port, and a positive pitch swings it forward. On the "
        "command line, a new mount sets the biases to 0 unless you give them too.", "°",
        scope=Scope.SOUNDINGS)
    lever_frd: Triple = setting(
        (0.0, 0.0, 0.0), "lever", "Lever arm", "Mount", OFFSET,
        "The position of the sensor, measured from the vehicle's reference point. That point is "
        "the autopilot. If ArduPilot's INS_POS is set, it is the point that INS_POS was measured "
        "from.", "m", scope=Scope.SOUNDINGS)
    receiver_mount_deg: Triple | None = setting(
        None, "receiver-mount", "Receiver's angles", "Receive array", Numbers(_ATTITUDE),
        "The mount angles of a multibeam's receive array, if they differ from the transmit "
        "array's. The Mount angles are then those of the transmit array. It applies to travel "
        "times, as in SonarDetections.", "°", unset="the Mount angles", scope=Scope.SOUNDINGS)
    receiver_lever_frd: Triple | None = setting(
        None, "receiver-lever", "Receiver's lever arm", "Receive array", OFFSET,
        "The position of a multibeam's receive array, if it is apart from the transmit array. It "
        "is measured from the same point as the Lever arm, which is then that of the transmit "
        "array.", "m", unset="the Lever arm", scope=Scope.SOUNDINGS)
    receive_attitude: str = setting(
        "auto", "receive-attitude", "Attitude of echoes", "Receive array",
        Choice({"auto": "Automatic", "reception": "At reception",
                "transmission": "At transmission"}),
        "A multibeam measures each angle when the echo returns. At transmission is for a driver "
        "that has removed the motion since the ping, or a simulator in which sound takes no time. "
        "Automatic uses reception, unless the pings clearly show otherwise.", scope=Scope.SOUNDINGS)
    deviation_deg: tuple[float, ...] = setting(
        (0.0, 0.0, 0.0, 0.0), "deviation", "Compass deviation", "Mount",
        Numbers(dict.fromkeys("BCDE", Number(-45, 45, step=0.1))),
        "B sin h + C cos h + D sin 2h + E cos 2h is added to each heading h. The adjustment finds "
        "these four coefficients.", "°", scope=Scope.SOUNDINGS)
    draft_m: float | None = setting(
        None, "draft", "Draft", "Mount", Number(-30, 30, step=0.05),
        "The depth of a boat's transducer below the water. It equals the lever arm's down value "
        "minus the Waterline. It replaces the transducer offset in an NMEA log.", "m",
        unset="from the lever arm", scope=Scope.SOUNDINGS)
    range_m: tuple[float, float] | None = setting(
        None, "range-window", "Range window", "Sensor",
        Numbers(dict.fromkeys(("nearest", "farthest"), Number(0, DEEPEST_M, step=0.5))),
        "Returns outside these ranges are rejected. The automatic window uses the limits in the "
        "sensor's messages.", "m", unset=AUTOMATIC, scope=Scope.INPUT)
    spikes: str = setting(
        "on", "spikes", "Spike filter", "Sensor", ON_OR_OFF,
        "Rejects returns that lie far from their neighbours in an ordered scan, such as bubbles "
        "and fish.", scope=Scope.INPUT)
    beam_edge_deg: float = setting(
        0.0, "beam-edge", "Beam edge", "Sensor", Number(0, 15, step=0.1),
        "The lower edge of a wide beam reaches the bed first, so the depth reads too shallow. "
        "Each return is turned towards the vertical by this angle. Try a fifth of the beam width.",
        "°", scope=Scope.SOUNDINGS)
    stabilised: str = setting(
        "off", "stabilised-beam", "Stabilised beam", "Sensor", ON_OR_OFF,
        "Turn this on for a sensor on a gimbal. The vehicle's roll and pitch then move the "
        "sensor, but do not turn it.", scope=Scope.SOUNDINGS)
    min_clearance_m: float = setting(
        0.0, "min-clearance", "Clearance alarm", "Sensor", Number(0.05, 500, zero="off", step=0.5),
        "Raises an alarm when the ground directly below the sensor is nearer than this.", "m",
        scope=Scope.FROM_NOW)
    frame: str = setting(
        "auto", "frame", "Frame of points", "Sensor",
        Choice({"auto": "Automatic", "sensor": "Sensor", "enu": "World, ENU", "ned": "World, NED"}),
        "The coordinate frame of the points in a message. Automatic uses the message's frame_id.",
        scope=Scope.SOUNDINGS)
    points_per_message: int = setting(
        0, "points", "Points per message", "Sensor",
        Number(1, 10_000_000, whole=True, zero="all", step=1000),
        "Uses at most this many points from each message, evenly spread.", scope=Scope.INPUT)
    pose: tuple[float, ...] | None = setting(
        None, "pose", "Fixed pose", "Sensor", Numbers(_POSITION | _ATTITUDE, required=3),
        "The position and attitude of a sensor that stands still, with no vehicle. The mount "
        "angles and the lever arm still apply.", unset="the vehicle's pose",
        scope=Scope.INPUT | Scope.VEHICLE | Scope.MAVLINK | Scope.SITE)

    backscatter_correction: str = setting(
        "none", "backscatter-correction", "Backscatter correction", "Backscatter",
        Choice({"none": "Not corrected", "empirical": "Corrected by the curve"}),
        "Corrects each intensity for its beam angle, using the Response curve. This removes the "
        "bright stripe under the track.", scope=Scope.SOUNDINGS)
    backscatter_curve: Attachment | None = setting(
        None, "backscatter-curve", "Response curve", "Backscatter",
        Attached("curve.csv", patterns="*.csv", most_bytes=2**20),
        "A CSV file of the sonar's angular response, which is estimated from a survey.",
        unset="none", scope=Scope.SOUNDINGS)

    min_confidence: float = setting(
        50.0, "min-confidence", "Minimum confidence", "Single beam",
        Number(1, 100, zero="off", step=5),
        "A depth is rejected if the echo sounder reports a lower confidence than this.", "%",
        scope=Scope.INPUT)
    sounder: str | None = setting(
        None, "sounder", "Echo sounder", "Single beam", Text("DISTANCE_SENSOR/194/1"),
        "Which downward rangefinder to use, if the vehicle has several. Enter the name that the "
        "status shows.", unset="automatic", scope=Scope.INPUT | Scope.SENSOR)

    columns: str | None = setting(
        None, "columns", "Columns", "Tables", Text("lat,lon,-,depth", column_roles),
        "What each column of a table holds. List the columns in order, with - for a column to "
        "skip. Or name some of them by title or number, as in depth=Ping2. Write fix=- if no "
        "column has that role.",
        unset="from titles or values", scope=Scope.INPUT | Scope.SITE)
    depth_unit: str = setting(
        "auto", "depth-unit", "Depth unit", "Tables",
        Choice({"auto": "From the file", "m": "Metres", "cm": "Centimetres",
                "mm": "Millimetres", "dm": "Decimetres", "ft": "Feet", "us-ft": "US survey feet",
                "inch": "Inches", "fathom": "Fathoms"}),
        "The unit of the depths or elevations in a table or a LAS file. A file that gives none is "
        "refused if feet are likely.", scope=Scope.INPUT | Scope.SITE)
    depth_sign: str = setting(
        "auto", "depth-sign", "Depth sign", "Tables",
        Choice({"auto": "From the values", "positive": "Positive", "negative": "Negative",
                "positive-drying": "Positive, with drying heights",
                "negative-drying": "Negative, with drying heights"}),
        "The sign of a table's depths under the water. Values of the other sign are false "
        "readings, or else drying heights.", scope=Scope.INPUT | Scope.SITE)
    no_echo: str | None = setting(
        None, "no-echo", "No-echo value", "Tables", Text("99.99", no_echo_values),
        "The value that a table holds where the sounder had no echo. Put ; between several, or "
        "write none.", unset="from the values", scope=Scope.INPUT | Scope.SITE)
    position_format: str = setting(
        "auto", "position-format", "Position format", "Tables",
        Choice({"auto": "From the values", "degrees": "Degrees", "ddmm": "ddmm.mmm",
                "ddmmss": "ddmmss.s", "e7": "Degrees × 1e7", "e6": "Degrees × 1e6",
                "semicircles": "Semicircles", "lowrance": "Lowrance's Mercator"}),
        "How a table's positions are written, if they are not x and y in a CRS.",
        scope=Scope.INPUT | Scope.SITE)
    table_crs: str | None = setting(
        None, "table-crs", "Table CRS", "Tables", Text("EPSG:32632", crs_on_earth),
        "The coordinate reference system of x and y in a table.",
        unset="degrees, or as the grid", scope=Scope.INPUT | Scope.SITE)
    table_zone: str | None = setting(
        None, "table-time-zone", "Table time zone", "Tables", Text("+02:00", zone_from),
        "The time zone of a table, if it does not state one. A tide cannot be applied without it.",
        unset="UTC", scope=Scope.INPUT | Scope.SITE)
    table_sheet: str | None = setting(
        None, "table-sheet", "Sheet", "Tables", Text("Soundings"),
        "The sheet of a workbook that holds the soundings.", unset="the only one",
        scope=Scope.INPUT | Scope.SITE)
    table_choices: str | None = setting(
        None, "table-choices", "Choices by titles", "Tables",
        Text('{"lat,lon,depth": {"depth_unit": "ft"}}', table_choices),
        "The settings above for the tables with certain titles alone. The dock fills this in when "
        "you confirm a table.", unset="none", scope=Scope.INPUT | Scope.SITE)

    time: str = setting(
        "arrival", "time", "Time source", "Timing",
        Choice({"arrival": "Arrival time − latency", "stamp": "Header stamp + latency"}),
        "Where the time of a sensor message comes from. The header stamp is more accurate, but "
        "the clocks must be synchronised.", scope=Scope.SOUNDINGS)
    lag_ms: float = setting(
        0.0, "lag", "Latency", "Timing", Number(-2000, 2000, step=10),
        "With arrival time, this is the delay of the sensor's messages minus the delay of the "
        "telemetry. With header stamps, it is the delay of the telemetry.", "ms",
        scope=Scope.SOUNDINGS)
    clock_offset_s: float | None = setting(
        None, "clock-offset", "Clock offset", "Timing", Number(-4e9, 4e9),
        "How far the clock of a bag was ahead of the clock of its telemetry log.", "s",
        unset="from SYSTEM_TIME", scope=Scope.INPUT | Scope.SITE)
    # fmt: on
