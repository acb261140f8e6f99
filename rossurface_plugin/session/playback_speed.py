"""Playing at a chosen speed."""

import time
from collections.abc import Callable, Iterable, Iterator

from ..events import Event, Tick

_LONGEST_LULL_S = 2.0  # nobody wants to watch a night go by
_NAP_S = 0.05


class PlaybackSpeed:
    """Any thread may set `speed` and `is_paused`."""

    def __init__(self) -> None:
        self.speed = 0.0  # as fast as it goes
        self.is_paused = False

    def paced(self, events: Iterable[Event], cancelled: Callable[[], bool]) -> Iterator[Event]:
        """While it waits it gives ticks in which no time passes."""
        last_s, owed_s, looked_s = 0.0, 0.0, time.monotonic()  # owed: of the survey's seconds
        for event in events:
            owed_s += min(max(event.arrival_s - last_s, 0), _LONGEST_LULL_S) if last_s else 0
            while not cancelled():
                now_s, speed = time.monotonic(), self.speed
                if not self.is_paused:
                    owed_s = max(owed_s - (now_s - looked_s) * speed, -speed * _NAP_S) * bool(speed)
                looked_s = now_s
                if owed_s <= 0 and not self.is_paused:
                    break
                time.sleep(_NAP_S if self.is_paused or not speed else min(owed_s / speed, _NAP_S))
                yield Tick(last_s)
            last_s = event.arrival_s or last_s
            yield event
