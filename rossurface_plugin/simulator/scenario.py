"""The settings of a simulation, declared once for the command's flags and for scripts."""

from dataclasses import dataclass, replace

from ..errors import SettingError
from ..events import GeodeticPosition, Triple
from ..settings.addresses import mavlink_address
from ..settings.groups.ping import PING_DEVICES
from ..settings.kinds import Choice, File, Number, Numbers, Switch, Text
from ..settings.spec import Declared, setting, specs_of

TOPICS = {
    "lidar": "/livox/lidar",
    "slam": "/cloud_registered",
    "scan": "/scan",
    "multibeam": "/sonar/multibeam",
    "echo-sounder": "/ping1d/range",
    "profiler": "/sonar/profiler",
    "imaging": "/sonar/imaging",
    "sector": "/sonar/sector",
    "detections": "/sonar/detections",
}


def sensor_names(text: str) -> list[str]:
    """Parses comma-separated sensor names or topics. `all` adds the sensors not yet named."""
    by_topic = {topic: name for name, topic in TOPICS.items()}
    words = [by_topic.get(word.strip(), word.strip()) for word in text.lower().split(",")]
    if not set(words) <= {*TOPICS, "all"}:
        raise ValueError(f"must be one or more of {', '.join(TOPICS)} and all")
    names = [name for word in words for name in (TOPICS if word == "all" else [word])]
    return list(dict.fromkeys(names))


def _angles(limit_deg: float) -> Numbers:
    return Numbers(dict.fromkeys(("roll", "pitch", "yaw"), Number(-limit_deg, limit_deg)))


_MOUNT, _DOWN = _angles(360), (0.0, -90.0, 0.0)
_METRES = Number(-100_000, 100_000)
_HEIGHT = Number(-11_000, 9000)
_SONAR_RANGE = Number(2, 200)
_LEVER_ARM = Numbers(dict.fromkeys(("forward", "right", "down"), Number(-20, 20)))


@dataclass(frozen=True, kw_only=True)
class Scenario(Declared):
    """The same scenario always gives the same survey, because all noise comes from its seed."""

    # fmt: off
    scene: str = setting(
        "seabed", "scene", "Scene", "Scene", Text("garda"),
        "Choose seabed, bank, terrain, quarry, cave, garda or garda-complex, or give an elevation "
        "raster.")
    home: Triple | None = setting(
        None, "home", "Home", "Scene",
        Numbers({"latitude": Number(-89, 89), "longitude": Number(-180, 180), "altitude": _HEIGHT},
                required=2),
        "Moves a built-in scene to this place. On a raster, it is where the vehicle starts.",
        unset="the scene's")
    water_level_m: float | None = setting(
        None, "water-level", "Water level", "Scene", _HEIGHT,
        "The water level on a raster. If home is below it, the raster is a lake or sea bed.", "m",
        unset="the raster's, or 0")
    seed: int = setting(
        0, "seed", "Seed", "Scene", Number(0, 2**32 - 1, whole=True),
        "The random seed for the waves, the noise and the radio.")

    vehicle: str | None = setting(
        None, "vehicle", "Vehicle", "Vehicle",
        Choice({"copter": "Copter", "boat": "Boat", "rov": "ROV"}),
        "The vehicle that carries the sensors.", unset="the scene's")
    mission: str = setting(
        "lanes", "mission", "Mission", "Vehicle", File("survey.waypoints"),
        "Give a .waypoints or .plan file. Or choose lanes for parallel survey lines, double-grid "
        "for two crossed sets, or none to wait for an upload.")
    area: tuple[float, ...] | None = setting(
        None, "extent", "Extent", "Vehicle",
        Numbers(dict.fromkeys(("west", "south", "east", "north"), _METRES)),
        "The area that the survey lines cover, measured from the scene's origin.", "m",
        unset="the scene's")
    spacing_m: float | None = setting(
        None, "spacing", "Line spacing", "Vehicle", Number(0.5, 1000),
        "The distance between survey lines.", "m", unset="70 % of the swath")
    cruise_m_s: float | None = setting(
        None, "cruise", "Cruising speed", "Vehicle", Number(0.05, 20),
        "The vehicle's speed, until the mission sets another.", "m/s",
        unset="copter 8, boat 2, ROV 0.5")
    pose: tuple[float, ...] | None = setting(
        None, "pose", "Pose", "Vehicle",
        Numbers({"east": _METRES, "north": _METRES, "up": _HEIGHT, "yaw": Number(-360, 360)}),
        "The vehicle starts here and holds its position. It is measured from the scene's origin.",
        "m, °", unset="home")
    waves_m: float = setting(
        0.2, "waves", "Waves", "Vehicle", Number(0, 2),
        "The significant wave height, which makes a boat roll, pitch and heave.", "m")
    antenna_frd: Triple = setting(
        (0.0, 0.0, 0.0), "antenna", "Antenna", "Vehicle", _LEVER_ARM,
        "Where the RTK receiver's antenna is, from the vehicle's reference point.", "m")
    sitl: str | None = setting(
        None, "sitl", "SITL", "Vehicle", Text("tcp:127.0.0.1:5762", mavlink_address),
        "Takes the pose from an ArduPilot SITL at this address, and passes its telemetry on.",
        unset="our own vehicle")

    delay_ms: float = setting(
        0.0, "delay", "Radio delay", "Faults", Number(0, 2000),
        "The shortest time that telemetry takes to arrive.", "ms")
    jitter_ms: float = setting(
        0.0, "jitter", "Radio jitter", "Faults", Number(0, 2000),
        "The mean of a random delay that is added.", "ms")
    loss_percent: float = setting(
        0.0, "loss", "Radio loss", "Faults", Number(0, 90),
        "The share of packets that is lost in each direction.", "%")
    bandwidth_kbit_s: float | None = setting(
        None, "bandwidth", "Bandwidth", "Faults", Number(8, 1e6),
        "The capacity of the link from rosbridge.", "kbit/s", unset="no limit")
    burst: int = setting(
        1, "burst", "Burst", "Faults", Number(1, 100, whole=True),
        "A sensor's messages reach rosbridge this many at a time.")
    baro_offset_m: float = setting(
        0.0, "baro-offset", "Barometer offset", "Faults", Number(-100, 100),
        "How much too high the altitude reads once home is set.", "m")
    baro_drift_m_h: float = setting(
        0.0, "baro-drift", "Barometer drift", "Faults", Number(-1000, 1000),
        "How fast the altitude error grows.", "m/h")
    misalignment_deg: Triple = setting(
        (0.0, 0.0, 0.0), "misalignment", "Misalignment", "Faults", _angles(45),
        "A boresight error. It turns the sensors away from the printed mount angles.", "°")
    gps_wander_m: float = setting(
        0.0, "gps-wander", "GPS wander", "Faults", Number(0, 20),
        "The position's slow error, as a standard deviation along each axis. Above 0.1, the fix "
        "is a plain one.", "m")
    compass_error_deg: float = setting(
        0.0, "compass-error", "Compass error", "Faults", Number(0, 30),
        "The size of an error in the heading that depends on the heading, as near iron.", "°")
    attitude_wander_deg: float = setting(
        0.0, "attitude-wander", "Attitude wander", "Faults", Number(0, 5),
        "The slow error of the roll and the pitch. That of the heading is five times as large.",
        "°")
    rtk_outage_s: tuple[float, ...] | None = setting(
        None, "rtk-outage", "RTK outage", "Faults",
        Numbers(dict.fromkeys(("from", "until"), Number(0, 1e6))),
        "During this time the fix is only RTK float, and its height is wrong by 0.4 m.", "s",
        unset="none")
    ekf_wait_s: float = setting(
        0.0, "ekf-wait", "EKF wait", "Faults", Number(0, 150),
        "The EKF is not ready for this long, so the altitude and home start from 0 m. ArduPilot "
        "does this for 30 s after it boots.", "s")
    no_gps: bool = setting(
        False, "no-gps", "No GPS", "Faults", Switch(),
        "The vehicle has no fix, and knows only its local position.")
    fish: bool = setting(
        False, "fish", "Fish", "Faults", Switch(),
        "Adds fish and bubble plumes for every sonar. Imaging and sector sonars always have them.")
    clean: bool = setting(
        False, "clean", "Clean", "Faults", Switch(),
        "Removes range noise, range bins, bubbles, fish and dropouts. Beams keep their width.")

    sensor: str | None = setting(
        None, "sensor", "Sensor", "Sensors", Text("sector", sensor_names),
        f"One or more of {', '.join(TOPICS)} and all, with commas. The survey lines and the "
        "printed settings suit the first.", unset="the vehicle's")
    no_ros: bool = setting(
        False, "no-ros", "No ROS", "Sensors", Switch(),
        "The first sensor is an echo sounder that sends its depths over MAVLink.")
    nmea: bool = setting(
        False, "nmea", "NMEA", "Sensors", Switch(),
        "The boat has a GPS compass and an echo sounder that send NMEA.")
    ping_sonar: str | None = setting(
        None, "ping-sonar", "Ping sonar", "Sensors", Choice(PING_DEVICES),
        "The sensor is this sonar, which speaks the Ping protocol. With NMEA, it takes the place "
        "of the echo sounder.", unset="none")
    ros1: bool = setting(
        False, "ros1", "ROS 1", "Sensors", Switch(),
        "Uses the message types and time stamps of ROS 1, and records a .bag file.")
    lever_frd: Triple | None = setting(
        None, "lever", "Lever arm", "Sensors", _LEVER_ARM,
        "Where the sensors are, from the vehicle's reference point.", "m", unset="the vehicle's")
    stabilised: bool = setting(
        False, "stabilised-beam", "Stabilised beam", "Sensors", Switch(),
        "The sensors hang in gimbals, which remove the vehicle's roll and pitch.")
    lidar_mount_deg: Triple = setting(
        (180.0, 0.0, 0.0), "lidar-mount", "Lidar mount", "Sensors", _MOUNT,
        "The mount angles of lidar and slam.", "°")
    down_mount_deg: Triple = setting(
        _DOWN, "down-mount", "Down mount", "Sensors", _MOUNT,
        "The mount angles of scan, multibeam, echo-sounder and imaging.", "°")
    profiler_mount_deg: Triple = setting(
        (0.0, 0.0, 0.0), "profiler-mount", "Profiler mount", "Sensors", _MOUNT,
        "The mount angles of profiler.", "°")
    sector_mount_deg: Triple = setting(
        _DOWN, "sector-mount", "Sector mount", "Sensors", _MOUNT,
        "The mount angles of sector.", "°")
    detections_mount_deg: Triple = setting(
        (0.0, 0.0, 0.0), "detections-mount", "Detections mount", "Sensors", _MOUNT,
        "The mount angles of detections.", "°")
    sounder_rate_hz: float = setting(
        10.0, "sounder-rate", "Sounder rate", "Sensors", Number(0.4, 40),
        "The echo sounder's ping rate. The autopilot repeats each reading until the next.", "Hz")
    lidar_points: int = setting(
        5000, "lidar-points", "Lidar points", "Sensors", Number(10, 200_000, whole=True),
        "The number of rays in each lidar message. There are ten messages a second.")

    second_sensor: str | None = setting(
        None, "second-sensor", "Second sensor", "Second sensor",
        Choice({name: name for name in TOPICS} | PING_DEVICES),
        "A sensor with its own mount and lever arm, which the printed settings list too.",
        unset="none")
    second_mount_deg: Triple | None = setting(
        None, "second-mount", "Second mount", "Second sensor", _MOUNT,
        "The second sensor's mount angles.", "°", unset="that of its kind")
    second_lever_frd: Triple | None = setting(
        None, "second-lever", "Second lever arm", "Second sensor", _LEVER_ARM,
        "Where the second sensor is, from the vehicle's reference point.", "m",
        unset="the first sensor's")
    second_misalignment_deg: Triple = setting(
        (0.0, 0.0, 0.0), "second-misalignment", "Second misalignment", "Second sensor", _angles(45),
        "The second sensor's own boresight error.", "°")
    second_latency_ms: float = setting(
        0.0, "second-latency", "Second latency", "Second sensor", Number(-1000, 1000),
        "The second sensor's ROS stamps are this much early, which the printed latency leaves out.",
        "ms")
    tf_static: bool = setting(
        False, "tf-static", "Static transforms", "Second sensor", Switch(),
        "Publishes each ROS sensor's mount and lever arm on /tf_static.")

    sonar_aperture_deg: float = setting(
        90.0, "sonar-aperture", "Sonar aperture", "Imaging sonar", Number(5, 170),
        "The imaging sonar's swath, across the track.", "°")
    sonar_fan_deg: float = setting(
        10.0, "sonar-fan", "Sonar fan", "Imaging sonar", Number(0, 40),
        "The width of each beam along the track. With 0, a beam has no width.", "°")
    sonar_beams: int = setting(
        256, "sonar-beams", "Sonar beams", "Imaging sonar", Number(2, 2048, whole=True),
        "The imaging sonar's number of beams.")
    sonar_range_m: float = setting(
        90.0, "sonar-range", "Sonar range", "Imaging sonar", _SONAR_RANGE,
        "The imaging sonar's range.", "m")
    sonar_rate_hz: float = setting(
        8.0, "sonar-rate", "Sonar rate", "Imaging sonar", Number(0.1, 50),
        "The imaging sonar's ping rate.", "Hz")

    sector_aperture_deg: float = setting(
        120.0, "sector-aperture", "Sector aperture", "Sector sonar", Number(10, 360),
        "The angle that the sonar's head sweeps back and forth.", "°")
    sector_step_deg: float = setting(
        1.8, "sector-step", "Sector step", "Sector sonar", Number(0.1, 10),
        "How far the head turns between two pings.", "°")
    sector_range_m: float = setting(
        40.0, "sector-range", "Sector range", "Sector sonar", _SONAR_RANGE,
        "The sector sonar's range. It also sets the ping rate.", "m")
    sector_beam_deg: float = setting(
        2.0, "sector-beam", "Sector beam", "Sector sonar", Number(0, 40),
        "The beam's width in the plane of the sweep.", "°")
    sector_fan_deg: float = setting(
        2.0, "sector-fan", "Sector fan", "Sector sonar", Number(0, 40),
        "The beam's width across the plane of the sweep. A Ping360 has 25°.", "°")
    sector_batch_s: float = setting(
        1.0, "sector-batch", "Sector batch", "Sector sonar", Number(0.01, 10),
        "How much of a sweep goes into one message.", "s")
    sector_untimed: bool = setting(
        False, "sector-untimed", "Sector untimed", "Sector sonar", Switch(),
        "Leaves time_increment at 0, as some drivers do.")
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.nmea and (self.sitl or self.no_ros or self.vehicle not in (None, "boat")):
            raise SettingError(
                "NMEA (--nmea) needs the built-in boat. Leave out SITL (--sitl), No ROS (--no-ros) "
                "and Vehicle (--vehicle)."
            )
        if self.ping_sonar and (self.sensor or self.no_ros):
            raise SettingError(
                "A Ping sonar takes the place of the other sensors. Leave them out, or give one as "
                "the Second sensor (--second-sensor)."
            )
        if self.area and not (self.area[0] < self.area[2] and self.area[1] < self.area[3]):
            raise SettingError("Extent (--extent) must end east and north of where it starts.")

    @property
    def home_place(self) -> GeodeticPosition | None:
        return GeodeticPosition(*self.home) if self.home else None

    @property
    def has_ping_sonar(self) -> bool:
        return bool(self.ping_sonar) or self.second_sensor in PING_DEVICES

    @property
    def has_rtk(self) -> bool:
        return self.gps_wander_m <= 0.1


SCENARIO_SPECS = specs_of(Scenario)
_AMONG_THE_OBJECTS = (235.0, 225.0, 440.0, 470.0)
_BY_THE_WRECK = (245.0, 285.0, 0.0, 0.0)
PLAIN_GPS = Scenario(
    mission="double-grid",
    area=(-50.0, -25.0, 20.0, 25.0),
    spacing_m=16,
    gps_wander_m=0.8,
    compass_error_deg=4,
    attitude_wander_deg=0.05,
    misalignment_deg=(1.5, -2.0, 2.0),
)

PRESETS = {
    "Boat with a multibeam, in a bay": Scenario(),
    "Boat with a multibeam, over wrecks and rocks": Scenario(
        scene="garda-complex", area=_AMONG_THE_OBJECTS
    ),
    "Boat with a multibeam and backscatter, over wrecks": Scenario(
        scene="garda", sensor="detections"
    ),
    "Boat with a multibeam, a plain GPS and a compass": PLAIN_GPS,
    "Boat with an imaging sonar, in waves": Scenario(
        scene="garda", sensor="imaging", area=_AMONG_THE_OBJECTS, waves_m=0.5
    ),
    "Boat with a sector sonar": Scenario(
        scene="garda", sensor="sector", area=_AMONG_THE_OBJECTS, cruise_m_s=1.2
    ),
    "Boat with an echo sounder": Scenario(sensor="echo-sounder"),
    "Boat with an echo sounder, and no ROS": Scenario(no_ros=True),
    "Boat with a GPS and an echo sounder on NMEA": Scenario(nmea=True),
    "Boat with a Cerulean Surveyor, and no ROS": Scenario(ping_sonar="surveyor"),
    "Boat with a multibeam and a lidar, along a bank": Scenario(
        scene="bank",
        second_sensor="lidar",
        second_mount_deg=(0.0, 0.0, 0.0),
        second_lever_frd=(-0.4, 0.2, -1.3),
        tf_static=True,
    ),
    "Boat that waits for your mission": Scenario(scene="garda-complex", mission="none"),
    "Boat with a plain GPS that waits for your mission": replace(
        PLAIN_GPS, scene="garda-complex", mission="none", pose=_BY_THE_WRECK, area=None
    ),
    "Copter with a lidar, over hills": Scenario(scene="terrain"),
    "Copter with a lidar, over trees and a stockpile": Scenario(scene="quarry", baro_offset_m=0.4),
    "ROV with a multibeam": Scenario(vehicle="rov", area=(-32.0, -10.0, 4.0, 22.0)),
    "ROV in a cave, without GPS": Scenario(scene="cave", no_gps=True),
}
