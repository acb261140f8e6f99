"""A telemetry log's events, packed so that a whole day takes only tens of megabytes."""

import copy
import io
import math
import pickle  # nosec B403 (it reads only what this process packed, in memory)
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from functools import cache, partial
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, cast

import lz4.frame

from ..errors import InputError
from ..events import Depth, Event, GeodeticPosition, SystemTime

MAX_BYTES = 2**31  # over a day of a fast link
_BLOCK = 2000  # events
_ARRIVAL = attrgetter("arrival_s")

Change = Callable[[Iterator[Event]], Iterable[Event]]


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**30} GB. Split the log.")


class EventBlock(NamedTuple):
    """Successive events of a log, which are made only when they are needed.

    The `outline` may leave out motions, if it has one of each kind, the earliest and the latest.
    """

    outline: list[Event]
    unpack: Callable[[], list[Event]]


class Log:
    """A log can be iterated many times. Its counts describe the events before any change."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.kinds: set[type] = set()
        self.depths: Counter[str] = Counter()  # of each sounder
        self.echoes: Counter[str] = Counter()  # a new reading counts 2, and a repeated one 1
        self.clock_offsets_s: list[float] = []  # of each SYSTEM_TIME from its arrival
        self.span_s = math.inf, -math.inf
        self._blocks: list[Callable[[], list[Event]]] = []
        self._changes: tuple[Change, ...] = ()
        self._last_m: dict[str, float] = {}
        unread = iter(events)
        while block := list(islice(unread, _BLOCK)):
            self.append(EventBlock(block, partial(unpacked, packed(block))))

    def append(self, block: EventBlock) -> None:
        self._count(block.outline)
        self._blocks.append(block.unpack)

    def _count(self, block: list[Event]) -> None:
        self.kinds.update(map(type, block))
        arrivals_s = list(map(_ARRIVAL, block))
        self.span_s = min(self.span_s[0], *arrivals_s), max(self.span_s[1], *arrivals_s)
        for event in block:
            if isinstance(event, Depth):
                name, range_m = event.sounder, event.range_m
                self.depths[name] += 1
                weight = 1 if range_m == self._last_m.get(name) else 2
                self.echoes[name] += weight if range_m > 0 else 0
                self._last_m[name] = range_m
            elif isinstance(event, SystemTime):
                self.clock_offsets_s.append(event.unix_s - event.arrival_s)

    def __iter__(self) -> Iterator[Event]:
        events: Iterator[Event] = chain.from_iterable(unpack() for unpack in self._blocks)
        for change in self._changes:
            events = iter(change(events))
        return events

    def changed(self, change: Change) -> "Log":
        other = copy.copy(self)
        other._changes = (*self._changes, change)
        return other

    def of_sounder(self, name: str | None) -> "Log":
        """Leaves out the depths of all other sounders."""
        if self.depths.keys() <= {name}:
            return self
        return self.changed(
            lambda events: (e for e in events if not isinstance(e, Depth) or e.sounder == name)
        )

    def shifted(self, by_s: float) -> "Log":
        if not by_s:
            return self
        other = self.changed(lambda old: (replace(e, arrival_s=e.arrival_s + by_s) for e in old))
        other.span_s = self.span_s[0] + by_s, self.span_s[1] + by_s
        other.clock_offsets_s = [each - by_s for each in self.clock_offsets_s]
        return other


@cache
def _values_of(kind: Any) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*(field.name for field in fields(kind)), "__class__")


def _reduced(place: GeodeticPosition) -> tuple[Any, ...]:
    return GeodeticPosition, (place.latitude, place.longitude, place.altitude_m)


def packed(events: list[Event]) -> bytes:
    """Plain tuples are pickled several times as fast as dataclasses."""
    pickler = pickle.Pickler(stream := io.BytesIO())
    pickler.dispatch_table = {GeodeticPosition: _reduced}
    pickler.dump([_values_of(cast(Any, type(event)))(event) for event in events])
    return bytes(lz4.frame.compress(stream.getvalue()))


def unpacked(block: bytes) -> list[Event]:
    rows = pickle.loads(lz4.frame.decompress(block))  # nosec B301
    return [row[-1](*row[:-1]) for row in rows]
