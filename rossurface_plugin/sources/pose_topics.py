"""Choosing the topics that give the pose where there is no MAVLink, for a bag or for rosbridge."""

from collections.abc import Mapping

from ..errors import InputError
from ..sensors.poses import FIX, GPS_RAW, IMU, ODOMETRY, POSE, RAW_FIX_TOPIC, pose_type
from ..settings import Settings
from .topics import listed, rooted

# MAVROS publishes several of each type. These are the autopilot's own estimates, the best first.
_USUAL = ("/global_position/global", "/imu/data", "/local_position/odom", "/local_position/pose")
_NOT_A_POSE = ("data_raw", "setpoint", "goal")


def choose_pose_topics(
    types: Mapping[str, str], settings: Settings, sensor_topic: str, holder: str
) -> list[str]:
    kinds = {rooted(name): kind for name in sorted(types) if (kind := pose_type(types[name]))}
    named = typed_pose_topics(settings)
    if missing := [name for name in named if name not in kinds]:
        has = f"it has {listed(list(kinds))}" if kinds else "it has none"
        raise InputError(f"There is no pose topic {missing[0]} in {holder}: {has}.")
    # The IMU inside a lidar turns with the mount, and seldom knows north.
    beside_sensor = rooted(sensor_topic).rpartition("/")[0]

    def choose(*wanted: str) -> str | None:
        found = [name for name, kind in kinds.items() if kind in wanted]
        usual = ([name for name in found if name.endswith(end)] for end in _USUAL)
        others = [
            name
            for name in found
            if not any(word in name for word in _NOT_A_POSE)
            and not (beside_sensor and name == f"{beside_sensor}/imu")
        ]
        typed = [name for name in found if name in named]
        typed = [name for name in typed if not name.endswith(RAW_FIX_TOPIC)] or typed
        best = next(filter(None, (typed, *usual, others)), [])
        if len(best) > 1:
            raise InputError(
                f"Several topics in {holder} could give the pose: name one of {listed(best)} in "
                "Pose topics (--pose-topics)."
            )
        return next(iter(best), None)

    if settings.is_relative:
        if local := choose(ODOMETRY, POSE):
            return [local, *(name for name in named if kinds[name] == IMU)]
        raise NoPoseTopicsError(f"There is no Odometry or PoseStamped topic in {holder}.")
    if not (fix := choose(FIX)):
        has_local = {ODOMETRY, POSE} & {*kinds.values()}
        remedy = ": for its local pose, set Navigation to relative (--navigation)"
        error = InputError if has_local else NoPoseTopicsError
        raise error(f"There is no NavSatFix topic in {holder}{remedy if has_local else ''}.")
    prefers_local = any(kinds[name] in (ODOMETRY, POSE) for name in named)
    if attitude := (not prefers_local and choose(IMU)) or choose(ODOMETRY, POSE):
        return [fix, attitude, *_receiver_topics(kinds, fix, settings)]
    raise NoPoseTopicsError(f"There is no Imu, Odometry or PoseStamped of the vehicle in {holder}.")


def _receiver_topics(kinds: Mapping[str, str], fix: str, settings: Settings) -> list[str]:
    """MAVROS's own position never shows RTK, but its receivers' topics do."""
    mavros, is_mavros, _ = fix.rpartition("/global_position/")
    own = {
        name: kind for name, kind in kinds.items() if is_mavros and name.startswith(f"{mavros}/")
    }
    if receivers := [name for name, kind in own.items() if kind == GPS_RAW]:
        return receivers
    raw_fix = mavros + RAW_FIX_TOPIC
    return [raw_fix] if settings.vertical == "rtk" and raw_fix in own and raw_fix != fix else []


def typed_pose_topics(settings: Settings) -> list[str]:
    return [rooted(name) for name in (settings.pose_topics or "").replace(",", " ").split()]


class NoPoseTopicsError(InputError):
    """None of the topics can give a pose."""
