"""What is surveyed, over which links, and how the vehicle knows its place."""

from dataclasses import dataclass

from ..addresses import check_rosbridge_url, mavlink_address
from ..kinds import Choice, Number, Numbers, Text
from ..profiles import PROFILES
from ..spec import Declared, setting
from .shared import ANGLE


@dataclass(frozen=True, kw_only=True)
class SurveyGroup(Declared):
    # fmt: off
    links: str = setting(
        "both", "links", "Links", "Survey",
        Choice({"both": "rosbridge and MAVLink", "mavlink": "MAVLink only: echo sounder",
                "ros": "rosbridge only: pose from ROS"}),
        "With MAVLink alone, the soundings are the vehicle's downward rangefinder's. With "
        "rosbridge alone, the pose comes from ROS topics. A lone bag or log needs no setting.")
    ros_url: str = setting(
        "ws://127.0.0.1:9090", "ros", "rosbridge", "Survey",
        Text("ws://HOST:9090", check_rosbridge_url),
        "The rosbridge server on the vehicle's companion computer.", live_only=True)
    mavlink: str = setting(
        "udpin:127.0.0.1:14445", "mavlink", "MAVLink", "Survey",
        Text("udpin:HOST:PORT", mavlink_address),
        "Where telemetry comes from: udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT or "
        "serial:DEVICE:BAUD.", live_only=True)
    topic: str | None = setting(
        None, "topic", "Topic", "Survey", Text("/livox/lidar"),
        "The PointCloud2, LaserScan, Range or SonarDetections topic.",
        unset="the only sensor topic")
    profile: str = setting(
        "auto", "profile", "Profile", "Survey",
        Choice({"auto": "Automatic"} | {name: each.label for name, each in PROFILES.items()}),
        "The kind of sensor. It decides the filters and the usual accuracies. Automatic goes by "
        "the vehicle's type and the message.")

    surfaces: str = setting(
        "floor", "surfaces", "Surfaces", "Caves and no GPS",
        Choice({"floor": "Floor only", "3d": "3D: caves, overhangs"}),
        "One height a cell, or a volume that holds floor, walls and ceiling alike.",
        shapes_surface=True)
    navigation: str = setting(
        "absolute", "navigation", "Navigation", "Caves and no GPS",
        Choice({"absolute": "Absolute (GPS)", "relative": "Relative (no GPS)"}),
        "Relative places points from the vehicle's local zero, by its local position or else by "
        "dead reckoning.")
    pin: tuple[float, ...] | None = setting(
        None, "pin", "Pin", "Caves and no GPS",
        Numbers({"latitude": Number(-89, 89), "longitude": Number(-180, 180), "heading": ANGLE},
                required=2),
        "Where the local zero is, and the true bearing of what the vehicle takes for north. It "
        "may be set or moved at any time.", "°", unset="not georeferenced")
    # fmt: on
