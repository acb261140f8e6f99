"""A clock for the waits of a link, which stands still while this computer is too busy to read."""

import time


class ListeningClock:
    """Silence and delay say something of a link only for the time in which we were listening.

    The link's thread calls `tick` every `tick_s`. A pause of any length counts as two ticks.
    """

    def __init__(self, tick_s: float) -> None:
        self._longest_s = 2 * tick_s
        self._listened_s, self._ticked_s = 0.0, time.perf_counter()
        self._is_behind = False

    def now(self) -> float:
        since_s = 0.0 if self._is_behind else time.perf_counter() - self._ticked_s
        return self._listened_s + min(since_s, self._longest_s)

    def tick(self, is_behind: bool = False) -> None:
        """With `is_behind`, data is waiting for us, and the clock stops until the next tick."""
        self._listened_s, self._ticked_s = self.now(), time.perf_counter()
        self._is_behind = is_behind
