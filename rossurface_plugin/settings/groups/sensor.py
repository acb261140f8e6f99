"""The sensor: its mount, its filters and its timing, or the table that stands in for it."""

from dataclasses import dataclass

from ...events import Triple
from ...text.zones import zone_from
from ..attachments import Attached, Attachment
from ..checks import crs_on_earth
from ..columns import column_roles
from ..kinds import Choice, Number, Numbers, Text
from ..spec import Declared, setting
from .shared import ANGLE, AUTOMATIC, HEIGHT, OFFSET, ON_OR_OFF

DEEPEST_M = 12_000.0
_ATTITUDE = {"roll": ANGLE, "pitch": ANGLE, "yaw": ANGLE}
_PLACE = {"latitude": Number(-90, 90), "longitude": Number(-180, 180), "altitude": HEIGHT}


@dataclass(frozen=True, kw_only=True)
class SensorGroup(Declared):
    # fmt: off
    mount_deg: Triple | None = setting(
        None, "mount", "Mount", "Mount", Numbers(_ATTITUDE),
        "How the sensor is turned on the vehicle, as ZYX Euler angles. 0,-90,0 looks down, but "
        "for a SonarDetections 0,0,0 does. The automatic mount looks down.", "°", unset=AUTOMATIC,
        changes_cells=True)
    lever_frd: Triple = setting(
        (0.0, 0.0, 0.0), "lever", "Lever arm", "Mount", OFFSET,
        "Where the sensor is, measured from the vehicle's reference point. That is the autopilot, "
        "unless ArduPilot's INS_POS is set: then it is the point that INS_POS was measured from.",
        "m", changes_cells=True)
    draft_m: float | None = setting(
        None, "draft", "Draft", "Mount", Number(-30, 30, step=0.05),
        "How far a boat's transducer is under the water. It is the lever arm's down less the "
        "waterline, and replaces the offset in an NMEA log.", "m", unset="from the lever arm",
        changes_cells=True)
    range_m: tuple[float, float] | None = setting(
        None, "range-window", "Range window", "Sensor",
        Numbers(dict.fromkeys(("nearest", "farthest"), Number(0, DEEPEST_M, step=0.5))),
        "Returns nearer or farther than this are dropped. The automatic window goes by the "
        "message's own limits.", "m", unset=AUTOMATIC)
    spikes: str = setting(
        "on", "spikes", "Spike filter", "Sensor", ON_OR_OFF,
        "Drops returns far from their neighbours in an ordered scan, such as bubbles and fish.")
    beam_edge_deg: float = setting(
        0.0, "beam-edge", "Beam edge", "Sensor", Number(0, 15, step=0.1),
        "A wide beam meets the bed first with its lower edge, and reads too shallow. This turns "
        "each return so far towards the vertical: try a fifth of the beam's width.", "°",
        changes_cells=True)
    stabilised: str = setting(
        "off", "stabilised-beam", "Stabilised beam", "Sensor", ON_OR_OFF,
        "For a sensor on a gimbal: the vehicle's roll and pitch move it, but do not turn it.",
        changes_cells=True)
    min_clearance_m: float = setting(
        0.0, "min-clearance", "Clearance alarm", "Sensor", Number(0.05, 500, zero="off", step=0.5),
        "Raises an alarm when the ground straight beneath the sensor is nearer than this.", "m")
    frame: str = setting(
        "auto", "frame", "Points frame", "Sensor",
        Choice({"auto": "Auto", "sensor": "Sensor", "enu": "World, ENU", "ned": "World, NED"}),
        "The frame that the points are in. Auto goes by the message's frame_id.",
        changes_cells=True)
    points_per_message: int = setting(
        0, "points", "Points per message", "Sensor",
        Number(1, 10_000_000, whole=True, zero="all", step=1000),
        "Uses at most this many points of each message, evenly spread.")
    pose: tuple[float, ...] | None = setting(
        None, "pose", "Fixed pose", "Sensor", Numbers(_PLACE | _ATTITUDE, required=3),
        "Stands the sensor at one place, with no vehicle. The mount and lever arm still apply.",
        unset="the vehicle's pose")

    backscatter_correction: str = setting(
        "none", "backscatter-correction", "Backscatter correction", "Backscatter",
        Choice({"none": "Not corrected", "empirical": "Corrected by the curve"}),
        "Empirical takes the curve off each intensity, by its beam's angle, which removes the "
        "bright stripe under the track.", changes_cells=True)
    backscatter_curve: Attachment | None = setting(
        None, "backscatter-curve", "Response curve", "Backscatter",
        Attached("curve.csv", patterns="*.csv", most_bytes=2**20),
        "The sonar's angular response, as rossurface angular-response writes it.", unset="none",
        changes_cells=True)

    min_confidence: float = setting(
        50.0, "min-confidence", "Min confidence", "Single beam", Number(1, 100, zero="off", step=5),
        "Depths that the echo sounder itself trusts less than this are dropped.", "%")
    sounder: str | None = setting(
        None, "sounder", "Echo sounder", "Single beam", Text("DISTANCE_SENSOR/194/1"),
        "Which of a vehicle's downward rangefinders to use, by the name that the status gives it.",
        unset="automatic")

    columns: str | None = setting(
        None, "columns", "Columns", "Tables", Text("lat,lon,-,depth", column_roles),
        "A table's columns in their order, with - for one to skip, or some by title or number, as "
        "in depth=Ping2.", unset="by titles or values")
    depth_unit: str = setting(
        "auto", "depth-unit", "Depth unit", "Tables",
        Choice({"auto": "By title, else metres", "m": "Metres", "cm": "Centimetres",
                "mm": "Millimetres", "ft": "Feet", "fathom": "Fathoms"}),
        "The unit of a table's depths or elevations.")
    table_crs: str | None = setting(
        None, "table-crs", "Table CRS", "Tables", Text("EPSG:32632", crs_on_earth),
        "The CRS of a table's x and y.", unset="degrees, else the grid's")
    table_zone: str | None = setting(
        None, "table-time-zone", "Table time zone", "Tables", Text("+02:00", zone_from),
        "The time zone of a table whose times name none. With a tide, this or the tide's is "
        "needed.", unset="the tide's, else UTC")

    time: str = setting(
        "arrival", "time", "Time of points", "Timing",
        Choice({"arrival": "Arrival − lag", "stamp": "Header stamp + lag"}),
        "What dates a message. The stamp is better, but needs synchronised clocks.",
        changes_cells=True)
    lag_ms: float = setting(
        0.0, "lag", "Lag", "Timing", Number(-2000, 2000, step=10),
        "With arrival time, the points' delay less the telemetry's. With stamps, the "
        "telemetry's delay.", "ms", changes_cells=True)
    clock_offset_s: float | None = setting(
        None, "clock-offset", "Clock offset", "Timing", Number(-4e9, 4e9),
        "How far a bag's clock was ahead of its telemetry log's.", "s", unset="by SYSTEM_TIME")
    # fmt: on
