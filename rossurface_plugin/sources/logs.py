"""A telemetry log's events, packed so that a whole day takes only tens of megabytes."""

import copy
import math
import pickle  # nosec B403 (it reads only what this process packed, in memory)
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from functools import cache
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import lz4.frame

from ..errors import InputError
from ..events import Depth, Event

MAX_BYTES = 2**31  # over a day of a fast link
_BLOCK = 20_000  # events

Change = Callable[[Iterator[Event]], Iterable[Event]]


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**30} GB. Split the log.")


class Log:
    """A log can be iterated many times. Its counts describe the events before any change."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.kinds: set[type] = set()
        self.depths: Counter[str] = Counter()  # of each sounder
        self.echoes: Counter[str] = Counter()  # a new reading counts 2, and a repeated one 1
        self._blocks: list[bytes] = []
        self._rest: list[Event] = []
        self._changes: tuple[Change, ...] = ()
        first_s, last_s, last_m = math.inf, -math.inf, dict[str, float]()
        for event in events:
            self.kinds.add(type(event))
            first_s, last_s = min(first_s, event.arrival_s), max(last_s, event.arrival_s)
            if isinstance(event, Depth):
                name, range_m = event.sounder, event.range_m
                self.depths[name] += 1
                weight = 1 if range_m == last_m.get(name) else 2
                self.echoes[name] += weight if range_m > 0 else 0
                last_m[name] = range_m
            if len(self._rest) == _BLOCK:
                self._blocks.append(_packed(self._rest))
                self._rest = []
            self._rest.append(event)
        self.span_s = first_s, last_s

    def __iter__(self) -> Iterator[Event]:
        events: Iterator[Event] = chain(
            chain.from_iterable(map(_unpacked, self._blocks)), self._rest
        )
        for change in self._changes:
            events = iter(change(events))
        return events

    def changed(self, change: Change) -> "Log":
        other = copy.copy(self)
        other._changes = (*self._changes, change)
        return other

    def only(self, is_wanted: Callable[[Event], bool]) -> "Log":
        return self.changed(lambda events: filter(is_wanted, events))

    def shifted(self, by_s: float) -> "Log":
        if not by_s:
            return self
        other = self.changed(lambda old: (replace(e, arrival_s=e.arrival_s + by_s) for e in old))
        other.span_s = self.span_s[0] + by_s, self.span_s[1] + by_s
        return other


@cache
def _values_of(kind: Any) -> Callable[[Event], tuple[Any, ...]]:
    return attrgetter("__class__", *(field.name for field in fields(kind)))


def _packed(events: list[Event]) -> bytes:
    """Plain tuples are pickled several times as fast as dataclasses."""
    rows = [_values_of(cast(Any, type(event)))(event) for event in events]
    return bytes(lz4.frame.compress(pickle.dumps(rows)))


def _unpacked(block: bytes) -> Iterator[Event]:
    rows = pickle.loads(lz4.frame.decompress(block))  # nosec B301
    return (kind(*values) for kind, *values in rows)
