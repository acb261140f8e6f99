"""Which echo sounder of a telemetry log is used, and which of its events."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from .. import events
from ..events import Event
from ..navigation.clock import Uptime
from ..settings import Settings
from .alignment import Logs
from .logs import Log

# ArduPilot reports each of its own sounders under two names.
_SAME_SOUNDER = {"DPTH": "RFND", "WATER_DEPTH": "DISTANCE_SENSOR"}


def best_sounder(echoes: Counter[str]) -> str:
    """Returns DPTH, which is written once a ping, or else the sounder with the most echoes."""

    def rank(name: str) -> tuple[bool, int, str]:
        return not (name.startswith("DPTH/") and echoes[name]), -echoes[name], name

    return min(echoes, key=rank, default="")


def other_sounders(echoes: Counter[str], used: str) -> list[str]:
    """Returns the names that may be other instruments than the one that is used."""
    return sorted(name for name in echoes if _instrument(name) != _instrument(used))


def _instrument(name: str) -> tuple[str, str]:
    message, _, instance = name.partition("/")
    return _SAME_SOUNDER.get(message, message), instance


def echo_counts(logs: Logs) -> Counter[str]:
    counts: Counter[str] = Counter()
    for log in logs.values():
        counts.update(log.echoes)
    return counts


def may_float(log: Log) -> bool:
    heartbeat = next((each for each in log if isinstance(each, events.Heartbeat)), None)
    return not (heartbeat and (heartbeat.is_aircraft or heartbeat.is_sub))


def has_position(log: Log, settings: Settings) -> bool:
    local = (events.LocalPosition, events.Velocity) if settings.is_relative else ()
    return not log.kinds.isdisjoint((events.Position, *local))


def from_first_local_position(log: Log) -> Log:
    """Skips dead reckoning before the first local position, which has another origin."""

    def from_the_first(read: Iterator[Event]) -> Iterator[Event]:
        has_begun = False
        for event in read:
            has_begun |= isinstance(event, events.LocalPosition)
            if has_begun or not isinstance(event, events.Position | events.Velocity):
                yield event

    return log.changed(from_the_first) if events.LocalPosition in log.kinds else log


def with_home_first(log: Log) -> Iterator[Event]:
    """Moves home, the origin and the GPS time, which a tide needs, to the start of the log.

    Home and the origin are logged only when someone asks for them, which can be minutes later.
    """
    firsts: dict[type, Event] = {}
    uptime, start_s = Uptime(), next((each.arrival_s for each in log), 0.0)
    wanted = log.kinds & {events.Origin, events.Home, events.SystemTime}
    has_fix = False
    for event in log:
        if len(firsts) == len(wanted):
            break
        if isinstance(event, events.Attitude | events.Position):
            if uptime.read(event.boot_ms) is None:  # it stepped back: the rest is of another boot
                break
        elif isinstance(event, events.Origin | events.Home):
            firsts.setdefault(type(event), replace(event, arrival_s=start_s))
        elif isinstance(event, events.GpsStatus):
            has_fix = event.has_fix
        elif isinstance(event, events.SystemTime) and has_fix:
            unix_s = event.unix_s - (event.arrival_s - start_s)
            firsts.setdefault(type(event), events.SystemTime(start_s, unix_s, is_sure=True))
    return chain(firsts.values(), log)
