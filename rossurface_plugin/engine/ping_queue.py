"""Takes the pings that are due from the sensors, and holds them until there are enough to grid."""

import math
from collections.abc import Iterable, Iterator

from ..georeference import Soundings
from .gridding import Gridder
from .ground import QUICK_WAIT_S, GroundClassifier
from .ping_batch import LEAST_POINTS
from .sensor_set import SensorSet

_MOST_JOINED = 8192  # points; joining more would cost more than it saves


class PingQueue:
    """Grid each batch before taking the next, because the surface decides how long pings wait."""

    def __init__(self, sensors: SensorSet, gridder: Gridder, ground: GroundClassifier) -> None:
        self.placed = 0
        self.due_s = -math.inf  # `due` has nothing to do before this time, unless an event comes
        self._sensors, self._gridder, self._ground = sensors, gridder, ground
        self._held: list[Soundings] = []
        self._held_points = 0

    def update(self) -> float:
        """Returns `due_s`, after an event."""
        sensors = self._sensors
        due_s = -math.inf if sensors.listed else sensors.first.due_s()
        self.due_s = min(due_s, self._ground_due_s()) if self._held else due_s
        return self.due_s

    def due(self, now_s: float, is_in_frame: bool, batch_points: int) -> Iterator[Soundings]:
        """Once a floor has begun, pings wait until they have `batch_points` together."""
        sensors = self._sensors
        if self._held and now_s >= self._ground_due_s():
            yield from self.release()
        if sensors.listed:
            placed = sensors.due(now_s, is_in_frame)
        else:
            may_wait = not (self._gridder.surface.is_empty or self._has_quick_ground)
            placed = sensors.first.due(now_s, is_in_frame, batch_points if may_wait else 0)
        for soundings in placed:
            yield from self._hold(soundings, batch_points)
        self.update()

    def release(self) -> Iterator[Soundings]:
        """Yields all that is held. Call it before a change, which may make other pings due."""
        for soundings in self._sensors.first.release():
            yield from self._hold(soundings, 0)
        yield from self._joined()
        self.due_s = -math.inf

    @property
    def _has_quick_ground(self) -> bool:
        return self._ground.is_quick(self._sensors.first.chooser.typed)

    def _ground_due_s(self) -> float:
        """The quick ground filter takes its batches by time, so that a replay is exact."""
        if not self._has_quick_ground:
            return math.inf
        return self._held[0].messages[0].timed.arrival_s + QUICK_WAIT_S

    def _hold(self, soundings: Soundings, batch_points: int) -> Iterator[Soundings]:
        if self._held and not soundings.fits(self._held[0]):
            yield from self._joined()
        self._held.append(soundings)
        self._held_points += max(len(soundings), LEAST_POINTS * len(soundings.messages))
        self.placed += sum(ping.sensor is not None for ping in soundings.messages)
        is_full = (
            self._held_points >= min(batch_points, _MOST_JOINED) or self._gridder.surface.is_empty
        )
        # A shoal is judged against the surface as it is just after its ping.
        if (is_full and not self._has_quick_ground) or soundings.messages[-1].timed.scan.shoals:
            yield from self._joined()

    def _joined(self) -> Iterable[Soundings]:
        held, self._held, self._held_points = self._held, [], 0
        return [Soundings.joined(held)] if held else []
