"""A few seconds of both links, through the engine, and what was noted on the way."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace

from .. import events
from ..engine import Engine, Status, warm_up
from ..errors import LinkError, MessageError
from ..events import Event, Link, LinkChange
from ..sensors.decode import decode
from ..sensors.poses import pose_type
from ..settings import Settings
from ..sources.links.event_queue import EventQueue
from ..sources.links.mavlink import MavlinkLink
from ..sources.links.rosbridge import RosbridgeLink
from ..sources.live import is_wanted


@dataclass(frozen=True)
class Ping:
    arrival_s: float
    stamp_s: float
    last_s: float  # its last point's time after the stamp


@dataclass
class LinkObservations:
    settings: Settings
    status: Status = field(init=False)
    pings: list[Ping] = field(default_factory=list)
    events: dict[type, list] = field(default_factory=lambda: defaultdict(list))  # by their type

    def changes(self, link: Link) -> list[LinkChange]:
        return [each for each in self.events[LinkChange] if each.link is link]

    def note(self, event: Event) -> None:
        if not isinstance(event, events.SensorMessage):
            self.events[type(event)].append(event)
        elif not pose_type(event.type_name):
            with suppress(MessageError):  # the engine explains it
                scan = decode(event.fields)
                self.pings.append(Ping(event.arrival_s, scan.stamp_s, scan.span_s[1]))


def listen(settings: Settings, seconds: float, cancelled: Callable[[], bool]) -> LinkObservations:
    """Unlike a survey, it goes on with one link where the other cannot be opened."""
    warm_up(cancelled, settings.surfaces)
    heard, engine, event_queue = LinkObservations(settings), Engine(settings), EventQueue()
    wanted: dict[Link, type[MavlinkLink | RosbridgeLink]] = {}
    if settings.uses_mavlink:
        wanted[Link.MAVLINK] = MavlinkLink
    if settings.links != "mavlink":
        wanted[Link.ROSBRIDGE] = RosbridgeLink
    unthinned = replace(settings, max_rate_hz=0.0)  # so that the topic's true rate is seen
    with ExitStack() as opened:
        for link, kind in wanted.items():
            try:
                opened.enter_context(kind(unthinned, event_queue))
            except LinkError as error:
                event_queue.put(LinkChange(event_queue.now(), link, False, str(error)))
        end_s = event_queue.now() + seconds
        while not cancelled() and (event := event_queue.take()).arrival_s < end_s:
            if is_wanted(event, settings):
                heard.note(event)
                engine.feed(event)
    heard.status = engine.status()
    return heard
