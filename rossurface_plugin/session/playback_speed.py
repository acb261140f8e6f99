"""Slows a replay down to a chosen speed."""

import time
from collections.abc import Iterable, Iterator

from ..events import Event, Tick
from ..progress import Cancelled

_LONGEST_GAP_S = 2.0  # longer gaps, such as a night, are shortened to this
_SLEEP_S = 0.05


class PlaybackSpeed:
    """Any thread may set `speed` and `is_paused`."""

    def __init__(self) -> None:
        self.speed = 0.0  # 0 is as fast as possible
        self.is_paused = False

    @property
    def is_paced(self) -> bool:
        return bool(self.speed) or self.is_paused

    def paced(self, events: Iterable[Event], cancelled: Cancelled) -> Iterator[Event]:
        """Yields the events on time. While it waits, it yields ticks in which no time passes."""
        last_s, ahead_s, checked_s = 0.0, 0.0, time.monotonic()  # ahead_s is in survey time
        for event in events:
            ahead_s += min(max(event.arrival_s - last_s, 0), _LONGEST_GAP_S) if last_s else 0
            while not cancelled():
                now_s, speed = time.monotonic(), self.speed
                if not self.is_paused:
                    passed_s = (now_s - checked_s) * speed
                    ahead_s = max(ahead_s - passed_s, -speed * _SLEEP_S) if speed else 0.0
                checked_s = now_s
                if ahead_s <= 0 and not self.is_paused:
                    break
                time.sleep(
                    _SLEEP_S if self.is_paused or not speed else min(ahead_s / speed, _SLEEP_S)
                )
                yield Tick(last_s)
            last_s = event.arrival_s or last_s
            yield event
