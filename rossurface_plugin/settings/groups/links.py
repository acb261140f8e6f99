"""The recording, and the links' finer points."""

from dataclasses import dataclass

from ..checks import check_service
from ..kinds import Choice, File, Folder, Number, Switch, Text
from ..spec import Declared, setting


@dataclass(frozen=True, kw_only=True)
class LinksGroup(Declared):
    # fmt: off
    record: bool = setting(
        True, "record", "Record live surveys", "Recording", Switch(),
        "A recording outlasts a crash, and lets the surface be rebuilt. A change counts from the "
        "next start.", live_only=True)
    recordings: str | None = setting(
        None, "recordings", "Recordings folder", "Recording", Folder("surveys"),
        "Where each new recording gets its own folder. The usual place is ROS Surface in your home "
        "folder, or for the command beside its output.", unset="the usual place", live_only=True)

    transport: str = setting(
        "cbor", "transport", "Transport", "Links", Choice({"cbor": "CBOR", "json": "JSON"}),
        "How rosbridge encodes messages. JSON is larger, and is tried anyway if CBOR stays silent.",
        live_only=True)
    max_rate_hz: float = setting(
        0.0, "max-rate", "Max rate", "Links", Number(0.1, 1000, zero="off"),
        "rosbridge thins a faster topic to about this rate, and the rest is not recorded. When it "
        "is off, a topic is cut back only while the link is too slow. It never applies to a file.",
        "Hz")
    ca_file: str | None = setting(
        None, "ca-file", "Certificate", "Links", File("vehicle.pem", patterns="*.pem *.crt"),
        "A PEM file to verify a wss:// server against, such as its self-signed certificate.",
        unset="the system's authorities", live_only=True)
    system_id: int = setting(
        0, "system", "System id", "Links", Number(1, 255, whole=True, zero="first"),
        "The MAVLink system id to follow, where several vehicles share a link or a log.")
    pose_topics: str | None = setting(
        None, "pose-topics", "Pose topics", "Links", Text("/fix,/imu/data"),
        "With no MAVLink: the NavSatFix and the Imu, or the Odometry or PoseStamped.",
        unset="MAVROS's, or the only ones")
    run_service: str | None = setting(
        None, "run-service", "Run service", "Links", Text("/start_motor", check_service),
        "An Empty or Trigger service to call when the survey starts.", unset="none",
        live_only=True)
    halt_service: str | None = setting(
        None, "halt-service", "Halt service", "Links", Text("/stop_motor", check_service),
        "An Empty or Trigger service to call when the survey ends.", unset="none", live_only=True)
    # fmt: on
