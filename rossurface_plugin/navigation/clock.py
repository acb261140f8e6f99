"""The autopilot's clock, and how it maps onto ours."""

import math
from array import array
from enum import Enum

import numpy as np

from ..kernel import Floats, kernel

_WRAP_MS = 2**32
_REORDER_MS = 2000  # packets can overtake each other by this much
_STALE_MS = 20_000  # a second route can repeat a packet this much later
_BOOT_SLACK_MS = 10_000
_LOST_IN_A_REBOOT_S = 20.0
_SAME_CLOCK_S = 5.0

_WINDOW_S = 30.0  # outages do not count, so they drop no packets from the window
_MOST_PACKETS = 20_000
_REFIT_S = 0.25
_LEAST_SPAN_S, _SETTLED_SPAN_S, _PROVEN_SPAN_S = 0.5, 3.0, 10.0
_OFF_LINE_S = 0.5
_REAL_DRIFT = 0.0005  # the largest rate error of a crystal
_CREEP = 0.1  # a rate nearer to 1 than this may be a delay that grows or shrinks
_LONGEST_QUEUE_S = 60.0  # no link holds a packet this long: a clock has stepped
_STEADY_S, _STEADY_DELAY_S = 20.0, 0.2


class Uptime:
    """Converts `time_boot_ms` to seconds that never wrap."""

    def __init__(self) -> None:
        self.reboots = 0
        self._newest_ms: int | None = None
        self._stepped_back = False

    def peek(self, boot_ms: int) -> float | None:
        """Converts a time without changing any state. Returns None before the first `read`."""
        if self._newest_ms is None:
            return None
        return (self._newest_ms + _step_ms(self._newest_ms, boot_ms)) / 1000

    def read(self, boot_ms: int, silence_s: float = math.inf) -> float | None:
        """Returns None for a stale packet. A reboot needs two packets and a long enough silence."""
        if self._newest_ms is None:
            self._newest_ms = boot_ms
        step_ms = _step_ms(self._newest_ms, boot_ms)
        if step_ms < -_REORDER_MS:
            silence_ms = 1000 * silence_s
            if silence_ms - step_ms < _STALE_MS and boot_ms > silence_ms + _BOOT_SLACK_MS:
                return None
            if not self._stepped_back:
                self._stepped_back = True
                return None
            self.reboots += 1
            self._newest_ms, step_ms = boot_ms, 0
        self._stepped_back = False
        unwrapped_ms = self._newest_ms + step_ms
        if step_ms > 0:
            self._newest_ms = unwrapped_ms
        return unwrapped_ms / 1000


def _step_ms(start_ms: int, end_ms: int) -> int:
    return (end_ms - start_ms + _WRAP_MS // 2) % _WRAP_MS - _WRAP_MS // 2


class Restart(Enum):
    """Why the uptime does not continue. The values describe it for relative navigation."""

    REBOOT = "The autopilot has rebooted, and has a new local zero"
    OTHER_VEHICLE = "Another vehicle answers, which has been running for longer"


class RestartDetector:
    """Follows one vehicle's uptime, also across breaks in the link."""

    def __init__(self) -> None:
        self.uptime = Uptime()
        self._newest: tuple[float, float] | None = None  # an uptime and its arrival time
        self._is_after_break, self._rate = False, 1.0

    def note_break(self, clock: "AutopilotClock") -> None:
        self._is_after_break = True
        if clock.is_known:
            self._rate = clock.rate

    def uptime_of(self, boot_ms: int) -> float | None:
        """Returns None for a time so far from the telemetry's that it is from another clock."""
        uptime_s = self.uptime.peek(boot_ms)
        if uptime_s is None or self._newest is None:
            return None
        return uptime_s if abs(uptime_s - self._newest[0]) < _SAME_CLOCK_S else None

    def read(self, boot_ms: int, arrival_s: float) -> tuple[float | None, Restart | None]:
        """Returns the uptime, or None for a stale packet, and the restart that it reveals."""
        previous, reboots = self._newest, self.uptime.reboots
        silence_s = arrival_s - previous[1] if previous else math.inf
        uptime_s = self.uptime.read(boot_ms, 0 if silence_s < 0 else silence_s)
        if uptime_s is None:
            return None, None
        is_after_break, self._is_after_break = self._is_after_break, False
        self._newest = uptime_s, arrival_s
        if self.uptime.reboots > reboots:
            return uptime_s, Restart.REBOOT
        if previous and is_after_break:
            elapsed_s, expected_s = uptime_s - previous[0], silence_s * self._rate
            if silence_s - elapsed_s > _LOST_IN_A_REBOOT_S:
                return uptime_s, Restart.REBOOT
            if elapsed_s - expected_s > _LOST_IN_A_REBOOT_S + expected_s / 10:
                return uptime_s, Restart.OTHER_VEHICLE
        return uptime_s, None


class AutopilotClock:
    """Maps our time to uptime. No packet is early, so a line is fitted to the least delayed."""

    def __init__(self, before: "AutopilotClock | None" = None) -> None:
        """`before` is the clock of the same autopilot before a reboot."""
        self._was_real = before is not None and before._is_real
        self._start_over()

    def _start_over(self) -> None:
        self.rate = 1.0  # autopilot seconds per second of ours, above 1 in a sped-up simulation
        self._is_proven = False  # whether the rate is known to be 1
        # Three values per packet: uptime, arrival time, and elapsed time without outages.
        self._packets = array("d")
        self._newest = (-math.inf, -math.inf, 0.0)  # the last of them
        self._oldest_s = 0.0  # the elapsed time of the first
        self._span_s = 0.0  # the length of the window, without outages
        self._anchor = (0.0, 0.0)  # the uptime and arrival of a packet on the line
        self._fitted_s = -np.inf
        self._late_since: tuple[float, float] | None = None  # an arrival and its delay

    @property
    def is_known(self) -> bool:
        if self._was_real and not self._is_real and self._span_s < _PROVEN_SPAN_S:
            return False  # a backlog that drains looks just like a fast clock
        # At first, a link that stalls looks just like a slow clock.
        return self._span_s >= (_LEAST_SPAN_S if self.rate > 1 - _REAL_DRIFT else _SETTLED_SPAN_S)

    @property
    def _is_real(self) -> bool:
        return self._span_s >= _LEAST_SPAN_S and abs(self.rate - 1) < _CREEP

    def uptime_at(self, ground_s: float) -> float:
        return self._anchor[0] + (ground_s - self._anchor[1]) * self.rate

    def add(self, uptime_s: float, arrival_s: float) -> tuple[float, float] | None:
        """Returns the time and size of a step of a real-time clock, once the step is certain."""
        step = None
        delay_s = arrival_s - self._anchor[1] - (uptime_s - self._anchor[0]) / self.rate
        if self._span_s >= _SETTLED_SPAN_S and abs(delay_s) > _OFF_LINE_S:
            if self._is_queued(delay_s, arrival_s):
                return None
            if self._late_since and self._is_real:
                step = self._late_since[0], delay_s
            self._start_over()
        elif arrival_s < self._newest[1] - _OFF_LINE_S:
            self._start_over()  # our own clock stepped back before the line had settled
        self._late_since = None
        last_uptime_s, last_arrival_s, heard_s = self._newest
        if uptime_s > last_uptime_s:
            gap_s = arrival_s - last_arrival_s
            heard_s += gap_s if gap_s < 1 else 1.0 if self._packets else 0.0
            self._newest = uptime_s, arrival_s, heard_s
            self._packets.extend(self._newest)
            self._span_s = heard_s - self._oldest_s
        if arrival_s - self._fitted_s >= _REFIT_S and self._span_s >= _LEAST_SPAN_S:
            self._refit()
            self._fitted_s = arrival_s
        return step

    def _is_queued(self, delay_s: float, arrival_s: float) -> bool:
        """Whether a packet is off the line only because it waited in the link.

        A queue fills and drains. A delay that holds steady is a step, and becomes the new line.
        """
        since, is_real = self._late_since, self._is_real
        if since is None or (is_real and abs(delay_s - since[1]) > _STEADY_DELAY_S):
            since = self._late_since = arrival_s, delay_s
        patience_s = _STEADY_S if is_real else _SETTLED_SPAN_S
        return 0 < delay_s < _LONGEST_QUEUE_S and arrival_s - since[0] < patience_s

    def _refit(self) -> None:
        del self._packets[: 3 * _expired(np.frombuffer(self._packets))]
        self._oldest_s = self._packets[2]
        self._span_s = self._newest[2] - self._oldest_s
        rate, on_line, least_delayed = _fit(np.frombuffer(self._packets).reshape(-1, 3))
        if self._is_proven and _REAL_DRIFT < abs(rate - 1) < _CREEP:  # it is the delay that moves
            rate, on_line = 1.0, least_delayed
        self.rate, self._anchor = rate, (self._packets[3 * on_line], self._packets[3 * on_line + 1])
        self._is_proven = self._span_s >= _PROVEN_SPAN_S and abs(rate - 1) <= _REAL_DRIFT


@kernel
def _expired(packets: Floats) -> int:
    """Returns how many of the first packets have left the window."""
    count = max(len(packets) // 3 - _MOST_PACKETS, 0)
    while packets[-1] - packets[3 * count + 2] > _WINDOW_S:
        count += 1
    return count


@kernel
def _fit(packets: Floats) -> tuple[float, int, int]:
    """Fits the lower hull. Returns the rate, a packet on the line, and the least delayed one."""
    uptime, arrival, heard = packets[:, 0], packets[:, 1], packets[:, 2]
    count = len(packets)
    hull, size = np.empty(count, np.int64), 0
    for new in range(count):
        while size >= 2:
            a, b = hull[size - 2], hull[size - 1]
            rise = (arrival[b] - arrival[a]) * (uptime[new] - uptime[a])
            if rise < (arrival[new] - arrival[a]) * (uptime[b] - uptime[a]):
                break
            size -= 1
        hull[size] = new
        size += 1

    # Use the edge under the middle of the window, which a burst at either end cannot tilt.
    middle, edge = (heard[0] + heard[-1]) / 2, 1
    while edge < size - 1 and heard[hull[edge]] < middle:
        edge += 1
    a, b = hull[edge - 1], hull[edge]
    slope = (arrival[b] - arrival[a]) / (uptime[b] - uptime[a])

    jitter, least_delayed = 0.0, 0
    for at in range(count):
        jitter += arrival[at] - arrival[a] - slope * (uptime[at] - uptime[a])
        if arrival[at] - arrival[least_delayed] < uptime[at] - uptime[least_delayed]:
            least_delayed = at
    # A real clock runs at 1. Accept another rate only if the jitter cannot explain it.
    resolution = 20 * jitter / count**2 + 0.001
    if slope <= 0 or abs(slope - 1) * (uptime[-1] - uptime[0]) < resolution:
        return 1.0, least_delayed, least_delayed
    return 1 / slope, b, least_delayed
