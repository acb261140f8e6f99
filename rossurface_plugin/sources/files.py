"""Bags and telemetry logs, played as one stream of events in order of arrival."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from .. import events
from ..errors import InputError
from ..events import Event
from ..navigation.clock import Uptime
from ..settings import Settings
from .bags import Bag, McapBag, Ros1Bag
from .tlog import is_tlog, read_tlog
from .topics import choose_topic, rooted

_BAGS_BY_MAGIC = {b"#ROSBAG V2.0": Ros1Bag, b"\x89MCAP0\r\n": McapBag, b"SQLite format 3": Bag}
_HEAD_BYTES = 2**16


class FileSource:
    """Files are known by their content. All that can be checked beforehand is checked here."""

    def __init__(
        self,
        paths: Iterable[Path | str],
        settings: Settings,
        cancelled: Callable[[], bool] = bool,
    ) -> None:
        bags: list[Bag] = []
        logs: dict[Path, list[Event]] = {}
        for path in _distinct(paths):
            try:
                if kind := _kind_of_bag(path):
                    bags.append(kind(path))
                else:
                    logs[path] = read_tlog(path, settings.system_id, cancelled)
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
        posed = {path: log for path, log in logs.items() if _has_position(log, settings)}
        if logs and not (posed or settings.pose):
            lack = (
                "it holds neither LOCAL_POSITION_NED nor GLOBAL_POSITION_INT"
                if settings.is_relative
                else "the vehicle never had a fix, so try --navigation relative"
            )
            raise InputError(f"{next(iter(logs))} has no position: {lack}.")
        if settings.is_relative:
            posed = {path: _from_one_zero(log) for path, log in posed.items()}
        if not bags:
            raise InputError("There are no soundings: give a ROS bag as well as the telemetry log.")

        types = {rooted(topic): name for bag in bags for topic, name in bag.types.items()}
        self.topic = choose_topic(types, settings.topic, " and ".join(str(b.path) for b in bags))
        self._feeds = [
            (bag, topic)
            for bag in bags
            for topic, count in bag.counts.items()
            if count and rooted(topic) == self.topic
        ]
        if not self._feeds:
            raise InputError(f"The topic {self.topic} has no messages: choose another.")
        used = [bag for bag, _ in self._feeds]
        self._logs = {} if settings.pose else _overlapping(posed, used)
        self._unused = [f"{bag.path.name} has no {self.topic}" for bag in bags if bag not in used]
        self._unused += [
            f"{path.name} gives no pose to these bags" for path in logs if path not in self._logs
        ]
        self._total, self._played = sum(bag.counts[topic] for bag, topic in self._feeds), 0

    @property
    def progress(self) -> float:
        return min(self._played / self._total, 1.0)

    def __iter__(self) -> Iterator[Event]:
        for reason in self._unused:
            yield events.Notice(0.0, f"{reason}, and was left out.")
        streams: list[Iterable[Event]] = [_with_home_first(log) for log in self._logs.values()]
        streams += [bag.events(topic) for bag, topic in self._feeds]
        for event in heapq.merge(*streams, key=lambda event: event.arrival_s):
            self._played += isinstance(event, events.SensorMessage)
            yield event


def _distinct(paths: Iterable[Path | str]) -> list[Path]:
    """Each file once, so that no sounding counts twice. A ROS 2 bag is its whole folder."""
    given = [path.parent if path.name == "metadata.yaml" else path for path in map(Path, paths)]
    unique = {path.resolve(): path for path in given}
    folders = {real for real in unique if (real / "metadata.yaml").is_file()}
    return [
        path
        for real, path in unique.items()
        if real.parent not in folders or real.suffix not in (".mcap", ".db3", ".zstd")
    ]


def _kind_of_bag(path: Path) -> type[Bag] | None:
    """None for a telemetry log."""
    if path.is_dir():
        if not (path / "metadata.yaml").is_file():
            raise InputError(f"{path} has no metadata.yaml: name the bag's files in it instead.")
        return Bag
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a device or a pipe, not a file.")
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    for magic, kind in _BAGS_BY_MAGIC.items():
        if head.startswith(magic):
            return kind
    if not is_tlog(head):
        what = "neither a ROS bag nor a MAVLink telemetry log (.tlog)" if head else "empty"
        raise InputError(f"{path} is {what}.")
    return None


def _has_position(log: list[Event], settings: Settings) -> bool:
    local = (events.LocalPosition, events.Velocity) if settings.is_relative else ()
    return any(isinstance(event, (events.Position, *local)) for event in log)


def _from_one_zero(log: list[Event]) -> list[Event]:
    """Reckoning before the first local position would start a surface that this one ends."""
    first = next((at for at, each in enumerate(log) if isinstance(each, events.LocalPosition)), 0)
    early = (
        each for each in log[:first] if not isinstance(each, events.Position | events.Velocity)
    )
    return [*early, *log[first:]]


def _overlapping(logs: dict[Path, list[Event]], bags: list[Bag]) -> dict[Path, list[Event]]:
    """The logs that share some time with a bag."""
    spans_s = {
        path: (min(event.arrival_s for event in log), max(event.arrival_s for event in log))
        for path, log in logs.items()
    }
    useful = {
        path: logs[path]
        for path, (first_s, last_s) in spans_s.items()
        if any(bag.span_s[0] <= last_s and first_s <= bag.span_s[1] for bag in bags)
    }
    if spans_s and not useful:
        raise InputError(
            f"The bag ({_period(bags[0].span_s)}) and the telemetry log "
            f"({_period(min(spans_s.values()))}) do not overlap in time: check that they are of "
            "one survey, and that their clocks agreed."
        )
    return useful


def _period(span_s: tuple[float, float]) -> str:
    start, end = (datetime.fromtimestamp(min(max(s, 0), 2**33), UTC) for s in span_s)
    day = "" if end.date() == start.date() else f"{end:%Y-%m-%d} "
    return f"{start:%Y-%m-%d %H:%M:%S} to {day}{end:%H:%M:%S} UTC"


def _with_home_first(log: list[Event]) -> list[Event]:
    """Home and the origin are logged only when someone asks for them, which can be minutes in."""
    firsts: dict[type, Event] = {}
    uptime = Uptime()
    for event in log:
        if isinstance(event, events.Attitude | events.Position):
            if uptime.read(event.boot_ms) is None:  # it stepped back: the rest is of another boot
                break
        elif isinstance(event, events.Origin | events.Home):
            firsts.setdefault(type(event), replace(event, arrival_s=log[0].arrival_s))
    return [*firsts.values(), *log]
