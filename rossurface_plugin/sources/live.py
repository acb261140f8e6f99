"""All live links as one stream of events."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from ..errors import LinkError
from ..events import Event, LinkChange, Notice, SensorMessage, Topics
from ..progress import Cancelled, never_cancelled
from ..recording.journal import EntryKind
from ..recording.recorder import Recorder
from ..sensors.channels import channel_of
from ..sensors.poses import pose_type
from ..sensors.sonar_ping import SonarPing
from ..settings import Settings
from .links.channel_queue import ChannelQueue
from .links.event_queue import EventQueue
from .links.mavlink import MavlinkLink
from .links.mission_client import MissionClient
from .links.ping import PingLink
from .links.protocol import RETRY_S, LiveLink
from .links.registry import LINKS
from .links.rosbridge import RosbridgeLink
from .topics import rooted

_Place = tuple[type[LiveLink], str]  # a kind of link, and the channel of its sensor
# A link waits this long for the GIL, twice for each packet, while another thread runs Python. With
# the usual 5 ms, it could read only 100 packets a second.
_SWITCH_S = 0.0005


class LiveSource:
    """Iterating opens the links, and closes them once `stopped` returns True."""

    def __init__(
        self,
        settings: Settings,
        stopped: Cancelled,
        recorder: Recorder | None = None,
        must_open: bool = True,
        prepare: Callable[[], None] = lambda: None,
    ) -> None:
        """With `must_open`, a link that cannot be opened at the start raises LinkError.

        `prepare` runs once the links are open. What arrives meanwhile is recorded, and waits.
        """
        self._prepare = prepare
        self._settings, self._stopped, self._must_open = settings, stopped, must_open
        self.event_queue = EventQueue(recorder)
        self.missions = MissionClient()
        self._links: dict[_Place, LiveLink] = {}  # those that are open
        self._reopen_s: dict[_Place, float] = {}

    def apply(self, settings: Settings) -> None:
        """Call it on the iterating thread. Only a link whose own settings changed is reopened."""
        before, now, self._settings = _places(self._settings), _places(settings), settings
        for place in before | now:
            is_kept = place in before and place in now
            if not is_kept or place[0].reopened_by in now[place].scope_of_change(before[place]):
                self._reopen_s[place] = 0.0
        for place, link in self._links.items():
            if place not in self._reopen_s:
                link.apply(now[place])

    def mark(self, kind: EntryKind, settings: dict[str, str]) -> list[Event]:
        """Notes a change in the recording, and returns the events that came before it."""
        earlier = self.event_queue.mark(kind, settings)
        return [event for event in earlier if is_wanted(event, self._settings)]

    def __iter__(self) -> Iterator[Event]:
        with ExitStack() as closers:
            closers.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(_SWITCH_S)
            self._reopen_s.clear()
            for kind in LINKS:
                closers.callback(self._close, (kind, ""))
            closers.callback(self._close_listed)
            for place in _places(self._settings):
                if self._must_open:
                    self._open(place)
                else:
                    self._reopen(place)
            opened_s = self.event_queue.now()
            self._prepare()
            self.event_queue.excuse_wait(self.event_queue.now() - opened_s)
            while not self._stopped():
                for place, due_s in list(self._reopen_s.items()):
                    if due_s <= self.event_queue.now():
                        self._reopen(place)
                if is_wanted(event := self.event_queue.take(), self._settings):
                    yield event
        while not self.event_queue.is_empty():
            if is_wanted(event := self.event_queue.take(), self._settings):
                yield event

    def _queue_of(self, channel: str) -> EventQueue:
        return ChannelQueue(self.event_queue, channel) if channel else self.event_queue

    def _open(self, place: _Place) -> None:
        (kind, channel), settings = place, _places(self._settings).get(place)
        if settings and kind.is_wanted(settings):
            link = kind(settings, self._queue_of(channel))
            if isinstance(link, MavlinkLink):
                link.missions = self.missions  # the dock keeps it while the link is reopened
            self._links[place] = link.__enter__()

    def _close(self, place: _Place) -> None:
        if link := self._links.pop(place, None):
            link.__exit__()

    def _close_listed(self) -> None:
        for place in [each for each in self._links if each[1]]:
            self._close(place)

    def _reopen(self, place: _Place) -> None:
        """A mistyped address must not end a survey, so a failure is reported and retried."""
        self._close(place)
        self._reopen_s.pop(place, None)
        try:
            self._open(place)
        except LinkError as error:
            (kind, channel), now_s = place, self.event_queue.now()
            self._queue_of(channel).put(LinkChange(now_s, kind.name, False, str(error)))
            self._reopen_s[place] = now_s + RETRY_S


def _places(settings: Settings) -> dict[_Place, Settings]:
    """Each listed sensor has a connection of its own, so that it is retried and throttled alone."""
    places = {(kind, ""): settings for kind in LINKS}
    for sensor in settings.sensors or ():
        kind = PingLink if sensor.is_ping else RosbridgeLink
        places[kind, sensor.channel] = settings.of_sensor(sensor)
    return places


def is_wanted(event: Event, settings: Settings) -> bool:
    """Just after a change of topic, messages of the old topic still arrive."""
    if not isinstance(event, SensorMessage):
        return True
    if settings.sensors and channel_of(event) in (each.channel for each in settings.sensors):
        return True
    if isinstance(event, SonarPing):
        return settings.uses_ping and not event.channel
    if pose_type(event.type_name):
        return settings.links == "ros"
    topic = settings.topic or event.topic
    return settings.uses_rosbridge and rooted(event.topic) == rooted(topic)


def list_topics(
    settings: Settings,
    cancelled: Cancelled = never_cancelled,
    warn: Callable[[str], object] | None = None,
) -> dict[str, str]:
    """Asks rosbridge once for its sensor topics, each with its type's short name.

    `warn` gets the remedy for a sensor whose topic cannot be read.
    """
    event_queue, remedy = EventQueue(), ""
    with RosbridgeLink(settings, event_queue, subscribe=False):
        while not cancelled():
            match event_queue.take():
                case Notice(kind="livox", text=text):
                    remedy = text
                case Topics(types=types) if types:
                    if remedy and warn:
                        warn(remedy)
                    return dict(types)
                case Topics(problem=problem) | LinkChange(problem=problem) if problem:
                    raise LinkError(problem)
    return {}
