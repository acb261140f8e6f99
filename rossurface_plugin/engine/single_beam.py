"""One beam: whose depths to take, as scans, and their cleaning."""

import math

import numpy as np

from ..events import Depth
from ..kernel import Bytes, Floats
from ..navigation import TimedScan
from ..navigation.rotations import sensor_to_body
from ..sensors import PointStatus, Scan
from ..sensors.along_track import AlongTrack, Judgement
from ..settings import Settings, SettingsInForce

_LEAST_DOWN = 0.5  # of a mount that is meant for a downward beam
_BREAK_S = 5.0
_MOST_SOUNDERS = 16


class Sounders:
    """A live link may carry several, and one sounder often under two names."""

    def __init__(self) -> None:
        self.heard: set[str] = set()
        self.takes_all = False  # of files, which have made their choice

    def takes(self, depth: Depth, settings: Settings) -> bool:
        if self.takes_all:
            return True
        if len(self.heard) < _MOST_SOUNDERS:
            self.heard.add(depth.sounder)
        return depth.sounder == (settings.sounder or min(self.heard))


class Pings:
    """Holds a ping back while the next ones must show whether it is a spike."""

    def __init__(self) -> None:
        self._track = AlongTrack[TimedScan]()
        self._break_s = math.inf

    def add(self, timed: TimedScan) -> list[TimedScan]:
        self._break_s = timed.arrival_s + _BREAK_S
        return _marked(self._track.add(math.hypot(*timed.scan.xyz[0]), timed))

    def end(self, now_s: float = math.inf) -> list[TimedScan]:
        """What is held, if the sounder has been silent until now."""
        if now_s < self._break_s:
            return []
        self._break_s = math.inf
        return _marked(self._track.end())


def depth_scan(depth: Depth, settings: SettingsInForce) -> Scan:
    """The vehicle says that it looks down, so a mount that does not is another sensor's."""
    down = sensor_to_body(settings.mount_deg, (0, 0, 0))[2, :3]  # in the sensor's frame
    beam = np.array([1.0, 0, 0]) if down[0] > _LEAST_DOWN else down
    range_m = depth.range_m if depth.range_m > 0 else math.nan
    scan = Scan.of("", 0.0, beam[None] * range_m, cone_rad=depth.cone_rad)
    mark_unsure(scan.statuses, np.array([depth.confidence]), settings)
    return scan


def mark_unsure(statuses: Bytes, confidences: Floats, settings: Settings) -> None:
    statuses[confidences < settings.min_confidence] = PointStatus.LOW_CONFIDENCE


def _marked(judged: list[tuple[TimedScan, Judgement]]) -> list[TimedScan]:
    for timed, (is_spike, shoal) in judged:
        if shoal:
            timed.scan.shoals.append(shoal)
        if is_spike:
            timed.scan.drop(PointStatus.SPIKE)
    return [timed for timed, _ in judged]
