"""Estimates how long the link has stalled each message, from stamps on any clock.

A link stalls when it freezes, when its queue fills, and when it delivers in bursts.
"""

import math

_LEAST_S = 0.02  # less is jitter, perhaps of the stamps themselves
_LONGEST_BREAK_S = 10.0
_LONGEST_STALL_S = 60.0  # messages also wait while this computer is too busy to read them
_DRIFT = 0.001  # the most that two real clocks run apart
# A delay that stays within this band for this long is the new usual one. The autopilot's clock
# waits as long, so that both give way together.
_STEADY_BAND_S, _STEADY_S = 0.2, 20.0


class LinkStallEstimator:
    def __init__(self) -> None:
        self._stamp_s = math.inf
        self._usual_s = 0.0  # from stamp to arrival, for the fastest messages
        self._late_since: tuple[float, float] | None = None  # an arrival time and its stall

    def of(self, stamp_s: float, last_s: float, arrival_s: float, clock_rate: float = 1) -> float:
        """Returns the message's stall. `last_s` is the time from its stamp to its last point."""
        before_s, self._stamp_s = self._stamp_s, stamp_s
        delay_s, step_s = arrival_s - stamp_s - last_s, stamp_s - before_s
        # Stamps that step back, stand still or count whole seconds are useless. So is a stamp
        # after a long break, in which the clocks may have drifted apart.
        if 0 < step_s < _LONGEST_BREAK_S and (stamp_s % 1 or before_s % 1):
            drift = 2 * max(1 - clock_rate, 0)  # the stamps of a slow simulation fall behind
            drift += 0 if self._late_since else _DRIFT
            self._usual_s = min(self._usual_s + drift * step_s, delay_s)
            held_s, since = delay_s - self._usual_s, self._late_since
            if held_s <= _LEAST_S:
                self._late_since = None
                return 0.0
            if since is None or abs(held_s - since[1]) > _STEADY_BAND_S:
                since = self._late_since = arrival_s, held_s
            if held_s < _LONGEST_STALL_S and arrival_s - since[0] < _STEADY_S:
                return held_s
        self._usual_s, self._late_since = delay_s, None
        return 0.0
