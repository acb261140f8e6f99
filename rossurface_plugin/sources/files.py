"""Bags, logs and tables, played as one stream of events in order of arrival."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path

import numpy as np

from .. import events
from ..errors import InputError
from ..events import Event, Link
from ..progress import Cancelled, never_cancelled
from ..sensors import sensor_type
from ..settings import Settings
from ..surface.spacing import spacing_of
from . import placed_files
from .alignment import Logs, aligned, one_after_another
from .bags import Bag
from .input_names import input_names, named
from .listed_files import ListedSonarLogs, check_overlap, listed_topics
from .log_selection import (
    best_sounder,
    echo_counts,
    from_first_local_position,
    has_position,
    other_sounders,
    with_home_first,
)
from .logs import Log
from .ping.logs import SINGLE_BEAMS, PingLog, beside, in_order
from .pose_topics import NoPoseTopicsError, choose_pose_topics
from .readers import format_of, reading
from .readers.rosbag import distinct, transforms_in
from .swath import SwathFile
from .tables import SoundingFile, Table
from .tables.corrections import corrected
from .tables.track import local_metres
from .topics import choose_topic, listed, rooted, sensor_topics


class FileSource:
    """Recognises files by their content, and checks all it can before any event is played."""

    def __init__(
        self,
        paths: Iterable[Path | str],
        settings: Settings,
        cancelled: Cancelled = never_cancelled,
        taken_names: Mapping[str, Path] | None = None,
    ) -> None:
        """`taken_names` are those that a job's edits know its inputs by."""
        self._settings, files = settings, distinct(paths)
        self._names = input_names(files, taken_names or {})
        self._bags: list[Bag] = []
        self._logs: Logs = {}
        self._tables: list[SoundingFile] = []
        self._swaths: list[SwathFile] = []
        self._sonars: list[PingLog] = []
        self._bag_topics: list[tuple[Bag, list[str]]] = []
        self._first_events: list[Event] = []
        self._total = self._played = 0
        self._listed_logs: ListedSonarLogs | None = None
        for path in files:
            with reading(path):
                found = format_of(path).reader.read(path, settings, cancelled)
            if isinstance(found, Log):
                self._logs[path] = _with_named_depths(found, self._names[path])
            elif isinstance(found, SoundingFile):
                self._tables.append(found)
            elif isinstance(found, SwathFile):
                self._swaths.append(found)
            elif isinstance(found, PingLog):
                self._sonars.append(_named_log(found, self._names[path]))
            else:
                self._bags += found
        if cancelled():
            self._logs, self._tables, self._swaths, self._sonars = {}, [], [], []
            return
        bags = self._bags
        is_raw = bool(bags or self._sonars or self._logs)  # tables alone need no sensor
        self._topics = listed_topics(settings, bags) if is_raw else []
        if self._topics and not settings.uses_rosbridge:
            self._bags = []  # they hold only listed sensors
        if is_raw and settings.sensors:
            self._listed_logs = ListedSonarLogs(self._sonars, settings, bool(self._bags), cancelled)
            self._sonars = self._listed_logs.rest
        self._apply_links_setting()
        if self._placed:
            self._plan_tables()
        if self._sonars:
            self._plan_sonars()
        elif self._bags:
            self._plan_bags()
        elif self._logs or not self._placed:
            self._plan_depths()
        if self._listed_logs:
            self._plan_listed(self._listed_logs, [] if self._bags else bags)
        if transforms := transforms_in(bag for bag, _ in self._bag_topics):
            self._first_events.append(transforms)
        if settings.cell_m is None:
            self._measure_line_spacing(cancelled)

    @property
    def progress(self) -> float:
        return min(self._played / max(self._total, 1), 1.0)

    @property
    def _placed(self) -> list[SoundingFile | SwathFile]:
        return [*self._swaths, *self._tables]

    def __iter__(self) -> Iterator[Event]:
        yield from self._first_events
        streams: list[Iterable[Event]] = [with_home_first(log) for log in self._logs.values()]
        streams += [bag.events(*topics) for bag, topics in self._bag_topics]
        streams += [sonar.pings() for sonar in self._sonars]
        streams += self._listed_logs.streams() if self._listed_logs else []
        counted = events.SensorMessage, events.Depth
        for event in heapq.merge(*streams, key=attrgetter("arrival_s")):
            self._played += isinstance(event, counted)
            yield event
        for swath in self._swaths:  # before the tables, so that they choose the cell size
            before = self._played
            with reading(swath.path):
                for event in named(self._names[swath.path], swath.events()):
                    self._played = before + swath.played
                    yield event
        tables = (named(self._names[table.path], table.events()) for table in self._tables)
        for event in chain.from_iterable(tables):
            self._played += len(event.down_m) if isinstance(event, events.TableRows) else 0
            yield event

    def _warn(self, *texts: str) -> None:
        self._first_events += [events.Notice(0.0, text) for text in texts]

    def _leave_out(self, reasons: Iterable[str]) -> None:
        self._warn(*(f"{reason}, and was left out." for reason in reasons))

    def _measure_line_spacing(self, cancelled: Cancelled) -> None:
        has_swath = any(
            sensor_type(bag.types[topic]) not in (None, "Range")
            for bag, topics in self._bag_topics
            for topic in topics
        )
        has_swath |= any(sonar.device not in SINGLE_BEAMS for sonar in self._sonars)
        logs = () if has_swath else self._logs.values()
        fixes = [each.place for log in logs for each in log if isinstance(each, events.Position)]
        parts = [table.spacing_sample(cancelled) for table in self._tables]
        parts.append(np.reshape([(each.longitude, each.latitude) for each in fixes], (-1, 2)))
        if len(degrees := np.concatenate(parts)):
            self._first_events.append(
                events.LineSpacing(0.0, *spacing_of(local_metres(*degrees.T)))
            )

    def _apply_links_setting(self) -> None:
        """The Links setting chooses between bags and logs, but only if both are given."""
        links, topic = self._settings.links, self._settings.topic
        if not (self._bags and self._logs):
            return
        has_sensor = topic or any(sensor_topics(bag.types) for bag in self._bags)
        if links == "mavlink" or not (has_sensor or links == "ros" or not echo_counts(self._logs)):
            why = (
                "is ROS data, which Links (--links) excludes"
                if links == "mavlink"
                else "has no sensor topic"
            )
            self._leave_out(f"{bag.path.name} {why}" for bag in self._bags)
            self._bags = []
        elif links == "ros":
            self._leave_out(
                f"{path.name} is MAVLink data, which Links (--links) excludes"
                for path in self._logs
            )
            self._logs = {}

    def _plan_tables(self) -> None:
        settings = self._settings
        placed_files.check_settings(self._placed[0].path, settings)
        self._tables = [
            corrected(each, settings) if isinstance(each, Table) else each for each in self._tables
        ]
        placed_files.check_one_datum(self._tables)
        raw = [*self._logs, *(b.path for b in self._bags), *(s.path for s in self._sonars)]
        self._warn(*placed_files.check_references(self._placed, raw, self._logs, settings))
        self._total += sum(map(len, self._placed))

    def _plan_depths(self) -> None:
        logs, wanted = self._logs_with_pose(), self._settings.sounder
        if not (sounders := echo_counts(logs)):
            raise InputError(
                f"There are no soundings: {', '.join(path.name for path in logs) or 'nothing'} "
                "holds no downward range or water depth, so give a ROS bag as well."
            )
        if wanted and wanted not in sounders:
            raise InputError(
                f"There is no echo sounder {wanted}. Choose from {listed([*sounders])}."
            )
        # Each file may give its sounder another name, so one is chosen for each.
        self._logs = {}
        for path, log in logs.items():
            own = echo_counts({path: log})
            best = wanted or best_sounder(own)
            if best not in own:
                self._leave_out([f"{path.name} has no depths"])
                continue
            if not wanted and (others := other_sounders(own, best)):
                text = (
                    f"In {path.name}, the Echo sounder (--sounder) is {best}, not {listed(others)}."
                )
                self._first_events.append(events.Remark(0.0, text))
            self._logs[path] = log.of_sounder(best)
            self._total += log.depths[best]
        self._logs, warnings = one_after_another(self._logs)
        self._warn(*warnings)
        self._first_events.append(events.OnlyLink(0.0, Link.MAVLINK))

    def _plan_sonars(self) -> None:
        first = self._sonars[0]
        if self._bags:
            raise InputError(f"{first.path} is a sonar's own log. Open it without the ROS bag.")
        if other := next((each for each in self._sonars if each.device != first.device), None):
            raise InputError(
                f"{first.path.name} and {other.path.name} are from different sonars, which cannot "
                "share a mount. Put one in the Sensor list (--sensors), or open them separately."
            )
        bare = [each for each in self._sonars if not each.telemetry]
        self._sonars = in_order([each for each in self._sonars if each.telemetry])
        if not bare:
            self._leave_out(f"{path.name} is not needed for the pose" for path in self._logs)
            self._logs = {}
        shift_s = self._settings.clock_offset_s or 0.0
        self._logs = {p: log.of_sounder(None).shifted(shift_s) for p, log in self._logs.items()}
        self._logs |= {each.path: each.telemetry for each in self._sonars if each.telemetry}
        self._logs = self._logs_with_pose()
        if self._settings.pose:
            self._sonars += bare
        elif bare and not self._logs:
            raise InputError(
                f"{bare[0].path} holds no positions. Add the .tlog of the same trip, or give a "
                "Fixed pose (--pose)."
            )
        else:
            spans_s = [log.span_s for log in self._logs.values()]
            self._sonars += [beside(each, spans_s) for each in bare]
        for sonar in self._sonars:
            self._total += len(sonar.ends_s)
            self._warn(*sonar.warnings)
        self._first_events.append(events.OnlyLink(0.0, Link.PING))

    def _plan_listed(self, sonars: ListedSonarLogs, bags: list[Bag]) -> None:
        """`bags` are those that the first sensor does not read."""
        for bag in bags:
            if topics := [t for t, n in bag.counts.items() if n and rooted(t) in self._topics]:
                self._bag_topics.append((bag, topics))
                self._total += sum(bag.counts[name] for name in topics)
                self._warn(*bag.warnings)
        used = [bag for bag, _ in self._bag_topics]
        if bags and self._logs and not self._sonars:  # the depths move with their logs
            self._logs, warnings = aligned(self._logs, used, self._settings.clock_offset_s)
            self._warn(*warnings)
        spans_s = [log.span_s for log in self._logs.values()]
        if bags and used and not (spans_s or self._settings.pose):
            raise InputError(
                f"There is no telemetry for {listed(self._topics)}. Add the .tlog, or make that "
                "topic the first sensor, so that the pose comes from its bag."
            )
        if bags:
            check_overlap(used, spans_s)
        sonars.align(self._sonars, spans_s or [bag.span_s for bag in used])
        for log in (log for logs in sonars.logs.values() for log in logs):
            self._total += len(log.ends_s)
            self._warn(*log.warnings)

    def _plan_bags(self) -> None:
        bags, settings, given = self._bags, self._settings, list(self._logs)
        with_pose = self._logs_with_pose()
        bag_names = " and ".join(str(bag.path) for bag in bags)
        types = {rooted(topic): name for bag in bags for topic, name in bag.types.items()}
        with_messages = {
            rooted(topic) for bag in bags for topic, count in bag.counts.items() if count
        }
        wanted = [topic := choose_topic(types, settings.topic, bag_names)]
        if topic not in with_messages:
            raise InputError(f"The topic {topic} has no messages. Choose another.")
        if not (with_pose or settings.pose):
            try:
                wanted += choose_pose_topics(
                    {n: types[n] for n in with_messages}, settings, topic, bag_names
                )
            except NoPoseTopicsError as error:
                raise InputError(f"{error} Add the .tlog, or give a fixed pose.") from None
            self._first_events.append(events.OnlyLink(0.0, Link.ROSBRIDGE))
            text = f"The pose is from {' and '.join(wanted[1:])}."
            self._first_events.append(events.Remark(0.0, text))
        wanted += self._topics
        for bag in bags:
            if topics := [name for name, n in bag.counts.items() if n and rooted(name) in wanted]:
                self._bag_topics.append((bag, topics))
                self._total += sum(bag.counts[name] for name in topics)
                self._warn(*bag.warnings)
            else:
                self._leave_out([f"{bag.path.name} has no {topic}"])
        used = [bag for bag, _ in self._bag_topics]
        logs, warnings = aligned({} if settings.pose else with_pose, used, settings.clock_offset_s)
        self._logs = {path: log.of_sounder(None) for path, log in logs.items()}
        self._warn(*warnings)
        self._leave_out(f"{p.name} gives no pose to these bags" for p in given if p not in logs)

    def _logs_with_pose(self) -> Logs:
        logs, settings = self._logs, self._settings
        if settings.pose:
            return logs
        with_pose = {path: log for path, log in logs.items() if has_position(log, settings)}
        if logs and not with_pose:
            cause = (
                "It holds neither LOCAL_POSITION_NED nor GLOBAL_POSITION_INT"
                if settings.is_relative
                else "The vehicle never had a fix, so set Navigation (--navigation) to relative"
            )
            raise InputError(f"{next(iter(logs))} has no position. {cause}.")
        if not self._bags:
            self._leave_out(
                f"{path.name} has no position" for path in logs if path not in with_pose
            )
        if settings.is_relative:
            return {path: from_first_local_position(log) for path, log in with_pose.items()}
        return with_pose


def _with_named_depths(log: Log, name: str) -> Log:
    return log.changed(partial(named, name)) if log.depths else log


def _named_log(log: PingLog, name: str) -> PingLog:
    return replace(log, decoded=lambda: named(name, log.pings()))
