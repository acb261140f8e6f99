"""Soundings in columns: the one record for everything after georeferencing."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import accumulate
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..events import Triple
from ..kernel import Bytes, Floats, Integers, Records, kernel
from ..navigation import TimedScan
from ..sensors import PointStatus

_LEG_M = 5.0  # a course is measured over this distance, so that GPS noise does not turn it
_BEAMS = attrgetter("timed.scan.xyz")
_SAME_LINE = math.cos(math.radians(45))


@dataclass(slots=True)
class Ping:
    """The message that some soundings came from, and how it was georeferenced."""

    timed: TimedScan
    sensor: Triple | None = None  # its place in the grid; None if the ping has no pose
    problem: str = ""  # why it has none, where that is known
    is_sonar: bool = False
    stamp_s: float = math.nan  # the autopilot's uptime at the message's stamp
    latency_gain: float = 0.0  # how that time changes with the latency
    poses: Callable[[Floats], Floats] | None = None  # the sensor's transforms at recent uptimes
    position_sd_m: float = math.inf  # of the vehicle, along one axis


@dataclass(slots=True)
class Soundings:
    """A batch with one row for each beam. A sounding is flagged in `statuses`, never removed.

    Its source, ping and beam identify it. An optional column is empty where nothing is known.
    """

    source: str  # a topic, an echo sounder or a file
    xyz: Floats  # x, y and height in the grid; NaN where there is no position
    statuses: Bytes
    times_s: Floats
    lines: Integers
    pings: Integers
    beams: Integers
    tpu: Records
    intensities_db: NDArray[np.float32]
    origins: Floats  # where each beam began
    messages: tuple[Ping, ...] = ()  # in the order of their rows; a table has none
    is_restored: bool = False  # these came before as spikes, and another line has confirmed them
    # Empty unless the ground was classified. They are a file's own, and `statuses` overrule them.
    classes: Bytes = field(default_factory=lambda: np.zeros(0, np.uint8))

    def __len__(self) -> int:
        return len(self.statuses)

    @property
    def kept(self) -> NDArray[np.bool_]:
        return np.equal(self.statuses, PointStatus.KEPT.value)

    def by_ping(self) -> Iterator[tuple[Ping, slice]]:
        """Yields each message with its rows."""
        ends = self.ping_ends()
        return zip(self.messages, map(slice, [0, *ends], ends), strict=True)

    def ping_ends(self) -> list[int]:
        """Returns the row after each message's last."""
        return list(accumulate(map(len, map(_BEAMS, self.messages))))

    def rows(self, which: Any) -> "Soundings":
        """Returns some of the rows, without their messages."""
        at = np.arange(len(self))[which] if isinstance(which, slice) else np.asarray(which)
        at = np.flatnonzero(at) if at.dtype == bool else at.astype(np.int64, copy=False)
        columns = ((name, getattr(self, name)) for name in _COLUMNS)
        # `take` is several times as quick as an index, for records and for rows of three.
        taken = {name: each.take(at, axis=0) for name, each in columns if len(each)}
        return replace(self, messages=(), **taken)

    def fits(self, other: "Soundings") -> bool:
        """Whether the two have one source and the same columns, so that they can be joined."""
        return self.source == other.source and all(
            bool(len(getattr(self, name))) == bool(len(getattr(other, name))) for name in _OPTIONAL
        )

    @classmethod
    def joined(cls, parts: Sequence["Soundings"]) -> "Soundings":
        if len(parts) == 1:
            return parts[0]
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(each, name) for each in parts]) for name in _COLUMNS
        }
        messages = tuple(ping for each in parts for ping in each.messages)
        return cls(parts[0].source, **columns, messages=messages)


_NO_COLUMNS = "source", "messages", "is_restored"
_COLUMNS = tuple(each.name for each in fields(Soundings) if each.name not in _NO_COLUMNS)
_OPTIONAL = _COLUMNS[-4:]
NO_INTENSITIES, NO_ORIGINS = np.zeros(0, np.float32), np.zeros((0, 3))

Consumer = Callable[[Soundings], None]


class LineCounter:
    """Numbers the survey lines. A new one begins when the course has turned by 45°."""

    def __init__(self) -> None:
        self._state = np.array([0.0, math.nan, math.nan, 0.0, 0.0])

    def lines(self, track: Floats) -> Integers:
        """Returns the line of each place on a track that continues the last one."""
        return _number_lines(track, self._state)


@kernel
def _number_lines(track: Floats, state: Floats) -> Integers:
    line, x, y, east, north = state  # then where the leg began, and the line's direction
    lines = np.empty(len(track), np.int64)
    for at in range(len(track)):
        leg_x, leg_y = track[at, 0] - x, track[at, 1] - y
        if leg_x * leg_x + leg_y * leg_y >= _LEG_M * _LEG_M:
            x, y, leg_m = track[at, 0], track[at, 1], math.sqrt(leg_x * leg_x + leg_y * leg_y)
            if leg_x * east + leg_y * north < _SAME_LINE * leg_m:
                line += 1 if east or north else 0
                east, north = leg_x / leg_m, leg_y / leg_m
        elif math.isnan(x):
            x, y = track[at, 0], track[at, 1]
        lines[at] = line
    state[0], state[1], state[2], state[3], state[4] = line, x, y, east, north
    return lines
