"""Finds the corrections that were given but could not be applied to any input."""

from ...events import Triple
from ...georeference.refraction import travels_as_sound
from ...navigation import Frame
from ...sensors import Scan
from ...settings import SPECS, Settings
from ...settings.profiles import INVERTED, LOOKING_DOWN, UPRIGHT

_OF_SCANS = ("deviation_deg", "bias_deg")
_OF_RECEIVER = ("receiver_mount_deg", "receiver_lever_frd")
_CORRECTIONS = ("lever_frd", "lag_ms", "draft_m", "sound_speed", *_OF_RECEIVER)
_NO_RECEIVER = dict.fromkeys(_OF_RECEIVER, "only a multibeam's travel times need it")


class CorrectionUse:
    def __init__(self) -> None:
        self._used: set[str] = set()
        self._obstacles: dict[str, str] = {}  # why a correction could not be applied
        self._sideways_mount: Triple | None = None
        self._has_scans, self._placed_by_sonar = False, ""
        self.lacks_sound_speed = False  # some ping had none, and none was given or to be assumed

    def observe_scan(self, scan: Scan, frame: Frame, settings: Settings, is_afloat: bool) -> None:
        # An autopilot's beam is off its axis only if it was pointed down against its mount.
        if scan.cone_rad is not None and (scan.xyz.item(1) or scan.xyz.item(2)):
            self._sideways_mount = settings.mount_deg
        self._has_scans = True
        if scan.sound_speed_guessed and settings.sound_speed is None:
            self.lacks_sound_speed |= settings.unknowns == "ask"
        if len(self._used) == len(_CORRECTIONS):
            return
        obstacles = {} if scan.is_swath else dict(_NO_RECEIVER)
        if not is_afloat:
            obstacles["draft_m"] = "only a boat has a draft"
        if not travels_as_sound(scan, settings):
            obstacles["sound_speed"] = "the profile is a lidar's"
        if settings.pose:
            obstacles["lag_ms"] = "the sensor stands at a fixed pose"
        if frame is not Frame.SENSOR:
            # A cave needs to know where each point was seen from.
            names = _CORRECTIONS[2:] if settings.is_volume else _CORRECTIONS
            obstacles |= dict.fromkeys(names, "the points are already placed in a world frame")
        self._note(obstacles)

    def observe_table(self, name: str, are_depths: bool) -> None:
        obstacle = f"{name} holds finished heights"
        self._note(_NO_RECEIVER if are_depths else dict.fromkeys(_CORRECTIONS, obstacle))

    def observe_swath_file(self, name: str) -> None:
        self._placed_by_sonar = f"the sonar has already placed the soundings of {name}"
        self._note(dict.fromkeys((*_CORRECTIONS, *_OF_SCANS), self._placed_by_sonar))

    def unused(self, settings: Settings) -> dict[str, str]:
        """Returns a message for each unused correction, by the name of its setting."""
        obstacles = {name: why for name, why in self._obstacles.items() if name not in self._used}
        is_usual = settings.mount_deg in (INVERTED, UPRIGHT)  # these are taken to mean "down"
        if settings.mount_deg == self._sideways_mount and not is_usual:
            obstacles["mount_deg"] = "an echo sounder's mount must be within 60° of 0,-90,0"
        if self._has_scans:
            obstacles = {name: why for name, why in obstacles.items() if name not in _OF_SCANS}
        elif self._placed_by_sonar and not (is_usual or settings.mount_deg == LOOKING_DOWN):
            obstacles["mount_deg"] = self._placed_by_sonar
        if settings.vertical != "rtk":
            obstacles["geoid"] = "it is for RTK heights, and Height source (--vertical) is not rtk"
        return {
            name: f"The {SPECS[name].label} (--{SPECS[name].flag}) cannot be applied, because "
            f"{why}. Leave it out."
            for name, why in obstacles.items()
            if getattr(settings, name) != getattr(Settings, name)
        }

    def _note(self, obstacles: dict[str, str]) -> None:
        self._obstacles |= obstacles
        self._used.update(name for name in _CORRECTIONS if name not in obstacles)
