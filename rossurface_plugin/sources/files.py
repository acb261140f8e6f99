"""Bags, logs and tables, played as one stream of events in order of arrival."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from .. import events
from ..errors import InputError
from ..events import Event, Link
from ..navigation.clock import Uptime
from ..sensors import sensor_type
from ..settings import Settings
from .alignment import Logs, aligned, one_after_another
from .bags import Bag
from .dataflash import read_dataflash
from .file_kinds import FileKind, distinct, kind_of, open_bags
from .line_spacing import line_spacing
from .logs import Log
from .pose_topics import NoPoseTopicsError, choose_pose_topics
from .sounders import best_sounder, other_sounders
from .tables import Table, read_table
from .tables.corrections import corrected
from .tlog import read_tlog
from .topics import choose_topic, listed, rooted, sensor_topics


class FileSource:
    """Files are known by their content. All that can be checked beforehand is checked here."""

    def __init__(
        self,
        paths: Iterable[Path | str],
        settings: Settings,
        cancelled: Callable[[], bool] = bool,
    ) -> None:
        self._settings = settings
        self._bags: list[Bag] = []
        self._logs: Logs = {}
        self._tables: list[Table] = []
        self._feeds: list[tuple[Bag, list[str]]] = []
        self._opening: list[Event] = []
        self._total = self._played = 0
        for path in distinct(paths):
            try:
                self._read(path, cancelled)
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
        if cancelled():
            self._logs, self._tables = {}, []
            return
        self._keep_to_the_links()
        if self._tables:
            self._plan_tables()
        if self._bags:
            self._plan_bags()
        elif self._logs or not self._tables:
            self._plan_depths()
        if settings.cell_m is None:
            self._tell_line_spacing()

    @property
    def progress(self) -> float:
        return min(self._played / max(self._total, 1), 1.0)

    def __iter__(self) -> Iterator[Event]:
        yield from self._opening
        streams: list[Iterable[Event]] = [_with_home_first(log) for log in self._logs.values()]
        streams += [bag.events(*topics) for bag, topics in self._feeds]
        counted = events.SensorMessage if self._feeds else events.Depth
        for event in heapq.merge(*streams, key=lambda event: event.arrival_s):
            self._played += isinstance(event, counted)
            yield event
        for event in (event for table in self._tables for event in table.events()):
            self._played += len(event.down_m) if isinstance(event, events.TableRows) else 0
            yield event

    def _read(self, path: Path, cancelled: Callable[[], bool]) -> None:
        match kind_of(path):
            case FileKind.BAG:
                self._bags += open_bags(path)
            case FileKind.TLOG:
                self._logs[path] = read_tlog(path, self._settings.system_id, cancelled)
            case FileKind.TABLE:
                self._tables.append(read_table(path, self._settings))
            case FileKind.DATAFLASH:
                flash = read_dataflash(path, self._settings.transducer_depth_m or 0.0, cancelled)
                if flash.depths:
                    self._tables.append(flash.depths)
                    self._opening += [each for each in flash.log if isinstance(each, events.Notice)]
                else:
                    self._logs[path] = Log(flash.log)

    def _remark(self, *texts: str) -> None:
        self._opening += [events.Notice(0.0, text) for text in texts]

    def _leave_out(self, reasons: Iterable[str]) -> None:
        self._remark(*(f"{reason}, and was left out." for reason in reasons))

    def _tell_line_spacing(self) -> None:
        has_swath = any(
            sensor_type(bag.types[topic]) not in (None, "Range")
            for bag, topics in self._feeds
            for topic in topics
        )
        logs = () if has_swath else self._logs.values()
        if spacing := line_spacing(self._tables, logs):
            self._opening.append(spacing)

    def _keep_to_the_links(self) -> None:
        """The setting chooses between bags and logs. Either alone is read whatever it says."""
        links, topic = self._settings.links, self._settings.topic
        if not (self._bags and self._logs):
            return
        has_sensor = topic or any(sensor_topics(bag.types) for bag in self._bags)
        if links == "mavlink" or not (has_sensor or links == "ros" or not _sounders(self._logs)):
            why = "is of ROS (--links)" if links == "mavlink" else "has no sensor topic"
            self._leave_out(f"{bag.path.name} {why}" for bag in self._bags)
            self._bags = []
        elif links == "ros":
            self._leave_out(f"{path.name} is of MAVLink (--links)" for path in self._logs)
            self._logs = {}

    def _plan_tables(self) -> None:
        settings, first = self._settings, self._tables[0]
        if settings.is_volume or settings.is_relative:
            raise InputError(
                f"{first.path} holds a floor on the globe: set Surface type (--surfaces) to floor "
                "and Navigation to absolute (--navigation)."
            )
        if settings.vertical == "rtk":
            raise InputError(
                f"{first.path} has no RTK fixes: choose another Height source (--vertical)."
            )
        self._tables = [corrected(table, settings) for table in self._tables]
        zeros = {table.soundings.zero: table.path.name for table in self._tables}
        if others := [*self._logs, *(bag.path for bag in self._bags)]:
            is_afloat = settings.vertical == "water" or (
                settings.vertical == "auto" and all(map(_may_float, self._logs.values()))
            )
            zeros[
                events.VerticalReference.WATER if is_afloat else events.VerticalReference.VEHICLE
            ] = others[0].name
        if len(zeros) > 1 and not settings.has_datum:
            one, other = (f"{name} from {zero.value}" for zero, name in list(zeros.items())[:2])
            remedy = "give the Water level (--water-level) that ties them, or open them apart"
            raise InputError(f"Heights count in {one}, and in {other}: {remedy}.")
        for zero, name in zeros.items():
            if settings.tide and zero is events.VerticalReference.TABLE:
                self._remark(f"{name} holds finished heights, so the tide was not added to them.")
        self._total += sum(map(len, self._tables))

    def _plan_depths(self) -> None:
        logs, wanted = self._posed_logs(), self._settings.sounder
        if not (sounders := _sounders(logs)):
            raise InputError(
                f"There are no soundings: {', '.join(path.name for path in logs) or 'nothing'} "
                "holds no downward range or water depth, so give a ROS bag as well."
            )
        if wanted and wanted not in sounders:
            raise InputError(f"There is no echo sounder {wanted}: choose of {listed([*sounders])}.")
        # Each file may name its sounder otherwise, so each has its own best.
        self._logs = {}
        for path, log in logs.items():
            own = _sounders({path: log})
            best = wanted or best_sounder(own)
            if best not in own:
                self._leave_out([f"{path.name} has no depths"])
                continue
            if others := other_sounders(own, best) * (not wanted):
                self._remark(f"In {path.name}, {best} was used, not {listed(others)} (--sounder).")
            self._logs[path] = log.only(_of_sounder(best))
            self._total += log.depths[best]
        self._logs, remarks = one_after_another(self._logs)
        self._remark(*remarks)
        self._opening.append(events.OnlyLink(0.0, Link.MAVLINK))

    def _plan_bags(self) -> None:
        bags, settings, given = self._bags, self._settings, list(self._logs)
        posed = self._posed_logs()
        holder = " and ".join(str(bag.path) for bag in bags)
        types = {rooted(topic): name for bag in bags for topic, name in bag.types.items()}
        heard = {rooted(topic) for bag in bags for topic, count in bag.counts.items() if count}
        wanted = [topic := choose_topic(types, settings.topic, holder)]
        if topic not in heard:
            raise InputError(f"The topic {topic} has no messages: choose another.")
        if not (posed or settings.pose):
            try:
                wanted += choose_pose_topics({n: types[n] for n in heard}, settings, topic, holder)
            except NoPoseTopicsError as error:
                lack = str(error).rstrip(".")
                raise InputError(f"{lack}: add the .tlog, or give a fixed pose.") from None
            self._opening.append(events.OnlyLink(0.0, Link.ROSBRIDGE))
            self._remark(f"The pose is from {' and '.join(wanted[1:])}.")
        for bag in bags:
            if topics := [name for name, n in bag.counts.items() if n and rooted(name) in wanted]:
                self._feeds.append((bag, topics))
                self._total += sum(bag.counts[name] for name in topics)
                self._remark(*bag.remarks)
            else:
                self._leave_out([f"{bag.path.name} has no {topic}"])
        used = [bag for bag, _ in self._feeds]
        logs, remarks = aligned({} if settings.pose else posed, used, settings.clock_offset_s)
        self._logs = {path: log.only(_of_sounder(None)) for path, log in logs.items()}
        self._remark(*remarks)
        self._leave_out(f"{p.name} gives no pose to these bags" for p in given if p not in logs)

    def _posed_logs(self) -> Logs:
        logs, settings = self._logs, self._settings
        if settings.pose:
            return logs
        posed = {path: log for path, log in logs.items() if _has_position(log, settings)}
        if logs and not posed:
            lack = (
                "it holds neither LOCAL_POSITION_NED nor GLOBAL_POSITION_INT"
                if settings.is_relative
                else "the vehicle never had a fix, so try --navigation relative"
            )
            raise InputError(f"{next(iter(logs))} has no position: {lack}.")
        if not self._bags:
            self._leave_out(f"{path.name} has no position" for path in logs if path not in posed)
        if settings.is_relative:
            return {path: _from_one_zero(log) for path, log in posed.items()}
        return posed


def _sounders(logs: Logs) -> Counter[str]:
    counts: Counter[str] = Counter()
    for log in logs.values():
        counts.update(log.echoes)
    return counts


def _may_float(log: Log) -> bool:
    heartbeat = next((each for each in log if isinstance(each, events.Heartbeat)), None)
    return not (heartbeat and (heartbeat.is_aircraft or heartbeat.is_sub))


def _of_sounder(name: str | None) -> Callable[[Event], bool]:
    return lambda event: not isinstance(event, events.Depth) or event.sounder == name


def _has_position(log: Log, settings: Settings) -> bool:
    local = (events.LocalPosition, events.Velocity) if settings.is_relative else ()
    return not log.kinds.isdisjoint((events.Position, *local))


def _from_one_zero(log: Log) -> Log:
    """Reckoning before the first local position would start a surface that this one ends."""

    def from_the_first(read: Iterator[Event]) -> Iterator[Event]:
        has_begun = False
        for event in read:
            has_begun |= isinstance(event, events.LocalPosition)
            if has_begun or not isinstance(event, events.Position | events.Velocity):
                yield event

    return log.changed(from_the_first) if events.LocalPosition in log.kinds else log


def _with_home_first(log: Log) -> Iterator[Event]:
    """Home and the origin are logged only when someone asks for them, which can be minutes in.

    The true time comes first too, for a tide.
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
