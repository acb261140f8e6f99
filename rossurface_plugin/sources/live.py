"""Both links as one stream of events."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

from ..errors import LinkError
from ..events import Event, Link, LinkChange, Notice, SensorMessage, Topics
from ..recording.journal import EntryKind
from ..recording.recorder import Recorder
from ..sensors.poses import pose_type
from ..settings import Scope, Settings
from .links.event_queue import EventQueue
from .links.mavlink import MavlinkLink
from .links.mission_client import MissionClient
from .links.rosbridge import RETRY_S, RosbridgeLink
from .topics import rooted

_OPENED_WITH = {Link.MAVLINK: Scope.MAVLINK, Link.ROSBRIDGE: Scope.ROSBRIDGE}


class LiveSource:
    """Iterating opens the links, and closes them once `stopped` says so."""

    def __init__(
        self, settings: Settings, stopped: Callable[[], bool], recorder: Recorder | None = None
    ) -> None:
        self._settings, self._stopped = settings, stopped
        self.event_queue = EventQueue(recorder)
        self.missions = MissionClient()
        self._closers = {link: ExitStack() for link in _OPENED_WITH}
        self._rosbridge: RosbridgeLink | None = None
        self._reopen_s: dict[Link, float] = {}

    def apply(self, settings: Settings) -> None:
        """On the iterating thread. Only a link whose own settings changed is reopened."""
        changed, self._settings = settings.scope_of_change(self._settings), settings
        self._reopen_s |= {link: 0.0 for link, scope in _OPENED_WITH.items() if scope in changed}
        if self._rosbridge and Link.ROSBRIDGE not in self._reopen_s:
            self._rosbridge.apply(settings)

    def mark(self, kind: EntryKind, settings: dict[str, str]) -> list[Event]:
        """Note a change in the recording. Returns the events that came before it."""
        return [
            each
            for each in self.event_queue.mark(kind, settings)
            if is_wanted(each, self._settings)
        ]

    def __iter__(self) -> Iterator[Event]:
        event_queue = self.event_queue
        with ExitStack() as links:
            for link, closer in self._closers.items():
                links.callback(closer.close)
                self._open(link)
            self._reopen_s.clear()
            while not self._stopped():
                if self._reopen_s:
                    self._reopen_what_is_due()
                if is_wanted(event := event_queue.take(), self._settings):
                    yield event
        self._rosbridge = None
        while not event_queue.is_empty():
            if is_wanted(event := event_queue.take(), self._settings):
                yield event

    def _open(self, link: Link) -> None:
        if link is Link.ROSBRIDGE and self._settings.links == "mavlink":
            self._rosbridge = None
        elif link is Link.ROSBRIDGE:
            rosbridge = RosbridgeLink(self._settings, self.event_queue)
            self._rosbridge = self._closers[link].enter_context(rosbridge)
        elif self._settings.uses_mavlink:
            self._closers[link].enter_context(
                MavlinkLink(self._settings, self.event_queue, self.missions)
            )

    def _reopen_what_is_due(self) -> None:
        """A slip in an address must not end a survey, so it is reported and retried."""
        for link, due_s in list(self._reopen_s.items()):
            if due_s <= self.event_queue.now():
                self._closers[link].close()
                try:
                    self._open(link)
                    del self._reopen_s[link]
                except LinkError as error:
                    self.event_queue.put(
                        LinkChange(self.event_queue.now(), link, False, str(error))
                    )
                    self._reopen_s[link] = self.event_queue.now() + RETRY_S


def is_wanted(event: Event, settings: Settings) -> bool:
    """Messages of the last topic are still on their way just after a change."""
    if not isinstance(event, SensorMessage):
        return True
    if pose_type(event.type_name):
        return settings.links == "ros"
    return settings.links != "mavlink" and rooted(event.topic) == rooted(
        settings.topic or event.topic
    )


def list_topics(
    settings: Settings, cancelled: Callable[[], bool] = bool, warn: Callable[[str], object] = bool
) -> dict[str, str]:
    """Ask rosbridge once for its sensor topics, each with its type's short name.

    `warn` is told of a sensor whose topic cannot be read.
    """
    event_queue, remedy = EventQueue(), ""
    with RosbridgeLink(settings, event_queue, subscribe=False):
        while not cancelled():
            match event_queue.take():
                case Notice(kind="livox", text=text):
                    remedy = text
                case Topics(types=types) if types:
                    if remedy:
                        warn(remedy)
                    return dict(types)
                case Topics(problem=problem) | LinkChange(problem=problem) if problem:
                    raise LinkError(problem)
    return {}
