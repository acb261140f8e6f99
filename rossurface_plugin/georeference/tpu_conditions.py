"""What bears on a scan's uncertainty, and no setting states."""

from typing import NamedTuple

from ..navigation import Frame, TimedScan, Vehicle
from ..settings import Settings
from .datum import Datum


class TpuConditions(NamedTuple):
    is_by_water: bool = False  # the vehicle's height is taken from the water, and not from a fix
    unfollowed_m: float = 0.0  # what that height is seen to miss: waves, or a barometer's drift
    is_sonar: bool = False  # whatever the profile says
    cone_rad: float = 0.0
    is_speed_guessed: bool = False


def conditions_of(
    timed: TimedScan, settings: Settings, datum: Datum, vehicle: Vehicle
) -> TpuConditions:
    scan, heartbeat = timed.scan, vehicle.heartbeat
    # Points in a world frame were placed by the autopilot's altitude.
    is_afloat = datum.follows_water and timed.frame is Frame.SENSOR
    is_sub = heartbeat is not None and heartbeat.is_sub
    if settings.pose or settings.vertical == "rtk":
        unfollowed_m = 0.0
    elif is_afloat:
        unfollowed_m = vehicle.heave.missed_m if settings.heave == "on" else vehicle.heave.rms_m
    else:
        unfollowed_m = vehicle.drift.now_m
    return TpuConditions(
        is_afloat or (is_sub and settings.tide is not None),
        int(unfollowed_m * 100) / 100,  # so that the budget is seldom drawn up anew
        scan.is_swath or scan.cone_rad is not None,
        scan.cone_rad or 0.0,
        scan.sound_speed_guessed and settings.sound_speed is None,
    )
