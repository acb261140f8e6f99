"""Cuts a topic back while its link cannot carry it, and counts the messages that this loses.

A short queue is not enough. rosbridge on ROS 2 hands each message to its socket at once, so on a
narrow link the backlog grows whatever `queue_length` says. Only `throttle_rate` stops that.

A delay that this computer causes by being busy cuts nothing back, because it passes.
"""

import math
from collections import deque
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from ...events import Notice

STEP_S = 1.0  # the least time between two decisions
_BEHIND_S, _CAUGHT_UP_S, _RECONNECT_S = 0.8, 0.15, 6.0  # of backlog
_FULL_S, _FULL_BYTES = 0.02, 32_000  # a full link puts at least this much ahead of a pong
_SURELY_SLOW_S = 2.0  # of listening for one pong
_TOO_LATE_S = 30.0  # messages that are much later could not be placed, whoever held them up
_DRAIN_S = 5.0  # the time in which a backlog should be gone
_HEADROOM, _LEAST_SHARE, _LEAST_HZ = 0.9, 0.25, 0.05
_PROBE = 0.02  # the limit rises by this share after one calm step, by twice that after two...
_WORTH_ASKING = 0.08  # a smaller change of the limit is not sent
_OUTAGE_S = 30.0  # a longer gap between stamps is the sensor's own, and no loss
_HISTORY_STEPS, _RATE_STAMPS, _SHOWN_STEPS = 120, 200, 10


@dataclass(frozen=True, slots=True)
class CutBack(Notice):
    """The warning that a topic is being cut back, with its figures."""

    sensor_hz: float | None = None  # None where the messages have no stamps
    carried_hz: float = 0.0


class Pong(NamedTuple):
    """What passed between a WebSocket ping and its answer."""

    round_trip_s: float
    listened_s: float  # the part of it in which this computer was not busy
    received_bytes: float

    @property
    def waited_for_us(self) -> bool:
        """Whether this computer caused most of the delay, which then says nothing of the link."""
        is_ours = self.listened_s < min(self.round_trip_s / 2, _SURELY_SLOW_S)
        return is_ours and self.round_trip_s < _TOO_LATE_S


@dataclass
class _Step:
    """What arrived since the last decision."""

    start_s: float
    messages: int = 0
    delay_s: float = math.inf  # the least, from a stamp to its arrival
    round_trip_s: float = math.inf  # the least
    ahead_bytes: float = math.inf  # the least that came before a pong


@dataclass
class _ExcessDelay:
    """How far a delay stands above its best of the last minutes."""

    history: deque[float] = field(default_factory=lambda: deque(maxlen=_HISTORY_STEPS))

    def add(self, delay_s: float) -> float:
        if math.isinf(delay_s):
            return 0.0
        self.history.append(delay_s)
        return delay_s - min(self.history)


class Throttle:
    """It has no clock or socket. The link reports each message and pong, and obeys `limit_hz`."""

    def __init__(self) -> None:
        self.limit_hz: float | None = None  # None while every message is wanted
        self.lost = 0.0  # messages, as estimated from the gaps between stamps
        self.was_cut_back = False
        self._delays, self._round_trips = _ExcessDelay(), _ExcessDelay()
        self._stamps: deque[float] = deque(maxlen=_RATE_STAMPS)  # of a topic that came whole
        self._stamp_s = 0.0
        self._rates_hz: deque[float] = deque(maxlen=_SHOWN_STEPS)
        self._wanted_hz = self._capacity_hz = 0.0
        self._calm_steps = 0
        self.reconnected()

    @property
    def sensor_hz(self) -> float | None:
        """The rate of the messages by their stamps, when they last came without our limit."""
        span_s = self._stamps[-1] - self._stamps[0] if len(self._stamps) > 2 else 0
        return (len(self._stamps) - 1) / span_s if span_s else None

    @property
    def knows_rate(self) -> bool:
        """Whether `sensor_hz` rests on enough messages to be right within a few per cent."""
        return len(self._stamps) >= _RATE_STAMPS / 4

    @property
    def needs_reconnect(self) -> bool:
        """Whether so much is on its way that a new connection is the quicker way to catch up."""
        return self.limit_hz is not None and self._backlog_s > _RECONNECT_S

    def reconnected(self) -> None:
        self._step: _Step | None = None
        self._backlog_s = 0.0

    def release(self) -> None:
        """Ask for every message again, and measure the sensor's rate anew."""
        self.limit_hz, self._delays = None, _ExcessDelay()
        self._stamps.clear()

    def add_pong(self, pong: Pong) -> None:
        if not self._round_trips.history:  # before any message can have been in its way
            self._round_trips.add(pong.round_trip_s)
        if pong.waited_for_us:
            self._backlog_s = 0.0  # what gathered meanwhile is no sign of a growing backlog
        if (step := self._step) and not (pong.waited_for_us and pong.round_trip_s > _CAUGHT_UP_S):
            step.round_trip_s = min(step.round_trip_s, pong.round_trip_s)
            step.ahead_bytes = min(step.ahead_bytes, pong.received_bytes)

    def add_message(self, stamp_s: float, arrival_s: float) -> None:
        """`stamp_s` may be on any clock, and is 0 where there is none."""
        has_stamp = self._note_stamp(stamp_s)
        if (step := self._step) is None:
            self._step = _Step(arrival_s)
            return
        step.messages += 1
        if has_stamp:
            step.delay_s = min(step.delay_s, arrival_s - stamp_s)
        if arrival_s - step.start_s >= STEP_S and math.isfinite(step.round_trip_s):
            self._step = _Step(arrival_s)
            self._decide(step.messages / (arrival_s - step.start_s), self._backlog_of(step))

    def notices(self, now_s: float, topic: str) -> list[Notice]:
        """Returns a warning while the topic is cut back, and a count of the loss afterwards."""
        lost = f"About {self.lost:,.0f} messages" if self.lost >= 1 else "Some messages"
        if self.limit_hz is None:
            text = (
                f"The link was too slow for {topic} for a time. {lost} were lost, and are in "
                "neither the surface nor the recording."
            )
            return [Notice(now_s, "", "cut back"), Notice(now_s, text, "link loss")]
        sensor_hz, carried_hz = self.sensor_hz, fmean(self._rates_hz)
        loss = f"Only {carried_hz:.1f} messages a second arrive, and the rest are lost"
        if sensor_hz:
            share = max(1 - carried_hz / sensor_hz, 0.01)
            loss = f"About {share:.0%} of its {sensor_hz:.3g} messages a second are being lost"
            if self.lost >= 1:
                loss += f" ({self.lost:,.0f} so far)"
        text = (
            f"The link is too slow for {topic}, so the topic is cut back. {loss}. Move nearer, "
            "or thin the data on the vehicle."
        )
        cut_back = CutBack(now_s, text, "cut back", sensor_hz, carried_hz)
        return [cut_back, Notice(now_s, "", "link loss")]

    def _note_stamp(self, stamp_s: float) -> bool:
        """Returns whether the stamp can time its message."""
        before_s, self._stamp_s = self._stamp_s, stamp_s
        gap_s = stamp_s - before_s
        # The stamp may be unset, stand still, or be in whole seconds.
        if not (stamp_s and gap_s and (stamp_s % 1 or before_s % 1)):
            return False
        is_next = 0 < gap_s < _OUTAGE_S
        if gap_s < 0:  # the vehicle's clock has been set back
            self._delays = _ExcessDelay()
        missed = gap_s * (self.sensor_hz or 0) - 1
        if self.limit_hz is not None:
            self.lost = max(self.lost + missed, 0) if is_next and self.sensor_hz else self.lost
        else:
            if not is_next or missed > _RATE_STAMPS / 10:  # a pause would lower the rate
                self._stamps.clear()
            self._stamps.append(stamp_s)
        return True

    def _backlog_of(self, step: _Step) -> float:
        """A pong waits behind all that was sent, but only stamps show rosbridge's own queue.

        Stamps alone would mislead: they also fall behind when a driver or its clock is slow.
        """
        in_the_link_s = self._round_trips.add(step.round_trip_s)
        by_stamps_s = self._delays.add(step.delay_s)
        is_full = in_the_link_s > _FULL_S and step.ahead_bytes > _FULL_BYTES
        is_queued = self.limit_hz is None and is_full
        return max(in_the_link_s, by_stamps_s) if is_queued else in_the_link_s

    def _decide(self, rate_hz: float, backlog_s: float) -> None:
        before_s, self._backlog_s = self._backlog_s, backlog_s
        if self.limit_hz is None:
            # After a freeze, a link that is wide enough catches up by itself, and loses nothing.
            if not (backlog_s > _BEHIND_S and backlog_s >= before_s > _CAUGHT_UP_S):
                return
            self._rates_hz.clear()
            self.was_cut_back = True
        self._rates_hz.append(rate_hz)
        if backlog_s > _CAUGHT_UP_S:  # the link was full, so this rate is all that it can carry
            share = max(_HEADROOM - backlog_s / _DRAIN_S, _LEAST_SHARE)
            self._calm_steps, self._capacity_hz = 0, rate_hz
            self._ask_for(max(share * rate_hz, _LEAST_HZ))
            return
        self._calm_steps += 1
        at_least_hz = max(self._wanted_hz, _HEADROOM * self._capacity_hz)
        self._ask_for(at_least_hz * (1 + _PROBE * self._calm_steps))
        if self._wanted_hz > (self.sensor_hz or 2 * rate_hz):
            self.release()

    def _ask_for(self, rate_hz: float) -> None:
        self._wanted_hz = rate_hz
        if self.limit_hz is None or abs(rate_hz / self.limit_hz - 1) > _WORTH_ASKING:
            self.limit_hz = rate_hz
