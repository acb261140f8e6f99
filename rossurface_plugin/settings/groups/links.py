"""Settings of the recording, and advanced settings of the links."""

from dataclasses import dataclass

from ..checks import check_service
from ..kinds import Choice, File, Folder, Number, Switch, Text
from ..spec import Declared, Scope, setting


@dataclass(frozen=True, kw_only=True)
class LinksGroup(Declared):
    # fmt: off
    record: bool = setting(
        True, "record", "Record live surveys", "Recording", Switch(),
        "Saves the raw data, so that a crash loses nothing and the surface can be rebuilt. A "
        "change applies from the next start.", scope=Scope.LIVE | Scope.LOCAL)
    recordings: str | None = setting(
        None, "recordings", "Recordings folder", "Recording", Folder("surveys"),
        "Each new recording gets its own folder in here. By default the dock uses ROS Surface in "
        "your home folder, and the command uses the folder of its output.",
        unset="the default folder", scope=Scope.LIVE | Scope.LOCAL)

    transport: str = setting(
        "cbor", "transport", "Message encoding", "Links", Choice({"cbor": "CBOR", "json": "JSON"}),
        "How rosbridge encodes its messages. JSON messages are larger. JSON is tried "
        "automatically if nothing arrives in CBOR.", scope=Scope.LIVE)
    max_rate_hz: float = setting(
        0.0, "max-rate", "Rate limit", "Links", Number(0.1, 1000, zero="off"),
        "rosbridge drops messages to keep the topic at about this rate. Dropped messages are not "
        "recorded. With no limit, messages are dropped only while the link is too slow. The limit "
        "never applies to a file.", "Hz", scope=Scope.FROM_NOW)
    ca_file: str | None = setting(
        None, "ca-file", "Certificate", "Links", File("vehicle.pem", patterns="*.pem *.crt"),
        "A PEM file that is used to verify a wss:// server, for example the server's self-signed "
        "certificate.", unset="the system's",
        scope=Scope.LIVE | Scope.LOCAL | Scope.ROSBRIDGE)
    system_id: int = setting(
        0, "system", "System ID", "Links", Number(1, 255, whole=True, zero="first"),
        "The MAVLink system ID of the vehicle to follow, if several vehicles share a link or a "
        "log.", scope=Scope.INPUT | Scope.VEHICLE | Scope.MAVLINK)
    pose_topics: str | None = setting(
        None, "pose-topics", "Pose topics", "Links", Text("/fix,/imu/data"),
        "The ROS topics that give the vehicle's pose when there is no MAVLink. Name a NavSatFix "
        "and an Imu topic, or one Odometry or PoseStamped topic. The automatic choice is the "
        "MAVROS topics, or else the only topics of these types.",
        unset="automatic", scope=Scope.INPUT | Scope.VEHICLE)
    run_service: str | None = setting(
        None, "run-service", "Start service", "Links", Text("/start_motor", check_service),
        "A ROS service of type Empty or Trigger, which is called when the survey starts.",
        unset="none", scope=Scope.LIVE)
    halt_service: str | None = setting(
        None, "halt-service", "Stop service", "Links", Text("/stop_motor", check_service),
        "A ROS service of type Empty or Trigger, which is called when the survey stops.",
        unset="none", scope=Scope.LIVE)
    # fmt: on
