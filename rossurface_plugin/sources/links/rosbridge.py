"""The live rosbridge link: connect, find the topic, subscribe, and start over on silence."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Self

from roslibpy.comm.comm_asyncio import AsyncioEventLoopManager

from ...errors import InputError
from ...events import Link, Notice, SensorMessage, Topics
from ...navigation import static_transforms
from ...sensors.decode import stamp_seconds
from ...sensors.poses import pose_type_of
from ...settings import Scope, Settings
from ...settings.addresses import without_password
from ..pose_topics import choose_pose_topics, typed_pose_topics
from ..topics import choose_topic, livox_remedy, rooted, sensor_topics
from . import sensor_services
from .event_queue import EventQueue
from .protocol import RETRY_S, LiveLink
from .rosbridge_connection import Connection, explain_failure, verifying_context
from .rosbridge_subscription import Encoding, is_held_at, sensor_subscription
from .rosbridge_throttle import Throttle

SILENCE_S, _LONG_SILENCE_S = 5.0, 20.0
_ROSAPI_WAIT_S, _POLL_S = 3.0, 0.25
_NO_ROSAPI = (
    "There is no topic list, because rosapi does not answer. Start rosbridge with its launch file"
)
_SUBSCRIBED_WITH = {"topic", "transport", "max_rate_hz", "pose_topics", "navigation", "pose"}
_POSE_THROTTLE_MS = 19  # over 50 Hz, a pose gains nothing


class RosbridgeLink(LiveLink):
    name = Link.ROSBRIDGE
    reopened_by = Scope.ROSBRIDGE

    def __init__(self, settings: Settings, event_queue: EventQueue, subscribe: bool = True) -> None:
        super().__init__(settings, event_queue)
        self._subscribes = subscribe
        self._tls = verifying_context(settings) if settings.ros_url[:3].lower() == "wss" else None
        self._topic = settings.topic
        self._encoding = Encoding(settings.transport == "cbor")
        self._throttle = Throttle()
        self._is_outdated = False  # whether the settings changed since the subscription
        self._connection: Connection | None = None  # the last that opened
        self._run_call: asyncio.Task[None] | None = None
        self._heard_s, self._timeout_s = 0.0, SILENCE_S  # on the connection's clock
        self._is_fresh = True  # nothing has come since the last subscription
        self._header: object = None  # of the last message
        self._pose_topics: list[str] = []
        self._pose_heard_s: dict[str, float] = {}  # of each that is subscribed to
        self._transforms = static_transforms.StaticTransforms(0.0)
        self._transforms_of: Connection | None = None  # which has asked for them
        self._manager = AsyncioEventLoopManager()

    @staticmethod
    def is_wanted(settings: Settings) -> bool:
        return settings.uses_rosbridge

    def __enter__(self) -> Self:
        self._report(up=False)
        self._manager.run()
        asyncio.run_coroutine_threadsafe(self._keep_connected(), self._manager.loop)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._shut_down(), self._manager.loop).result(6)
        self._manager.terminate()

    def apply(self, settings: Settings) -> None:
        """Any thread may call this."""
        self._manager.loop.call_soon_threadsafe(self._apply, settings)

    def _apply(self, settings: Settings) -> None:
        changed, self._settings = settings.differences(self._settings), settings
        if "topic" in changed:
            self._topic, self._timeout_s = settings.topic, SILENCE_S
        if "transport" in changed:
            self._encoding = Encoding(settings.transport == "cbor")
        if changed & {"topic", "max_rate_hz"}:
            self._throttle.release()
            self._event_queue.put(Notice(self._event_queue.now(), "", "max rate"))
        if "run_service" in changed:
            self._ask_to_run()
        self._is_outdated |= bool(changed & _SUBSCRIBED_WITH)

    def _ask_to_run(self) -> None:
        if self._run_call:
            self._run_call.cancel()
            self._event_queue.put(Notice(self._event_queue.now(), "", kind="run service"))
        if self._subscribes and self._connection and (service := self._settings.run_service):
            asking = sensor_services.keep_asking_to_run(
                self._connection, service, self._event_queue
            )
            self._run_call = asyncio.ensure_future(asking)

    async def _shut_down(self) -> None:
        if self._run_call:
            self._run_call.cancel()
        if self._subscribes and self._connection and (service := self._settings.halt_service):
            await sensor_services.halt(self._connection, service, self._event_queue)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _keep_connected(self) -> None:
        url = self._settings.ros_url
        shown = without_password(url)
        while True:
            try:
                connection = Connection(
                    url,
                    self._manager,
                    self._event_queue,
                    self._handle_message,
                    self._throttle.add_pong,
                )
                async with connection.opened(self._tls):
                    self._connection = connection
                    self._report(up=True)
                    self._ask_to_run()  # anew each time: the vehicle may have been restarted
                    await self._keep_subscribed(connection)
                if self._throttle.needs_reconnect:
                    continue
                problem = f"The link to {shown} dropped. It is retried every {RETRY_S:g} s."
            except Exception as error:  # whatever it was, say so and try again
                problem = explain_failure(shown, error)
            self._report(up=False, problem=problem)
            await asyncio.sleep(RETRY_S)

    async def _keep_subscribed(self, connection: Connection) -> None:
        """rosbridge never refuses a subscription, and some miss a driver that starts after it."""
        subscribed: str | None = None
        request: dict[str, object] = {}  # the last that was sent
        found, self._pose_heard_s = None, {}
        self._throttle.reconnected()
        while connection.is_alive and not self._throttle.needs_reconnect:
            is_due, self._is_outdated = self._is_outdated or not subscribed, False
            if is_due or self._encoding.wants_cbor_again() or self._has_timed_out(connection):
                found = await self._find_topic(connection)
                if subscribed:
                    connection.send({"op": "unsubscribe", "id": "survey", "topic": subscribed})
                subscribed = found[0] if found and self._subscribes else None
                if found and subscribed:
                    request, self._heard_s, self._is_fresh = {}, connection.clock.now(), True
            if found and subscribed:
                # Under the same id, rosbridge changes a subscription with no break in it.
                if (wanted := self._subscription(*found)) != request:
                    connection.send(request := wanted)
                self._report_losses(subscribed)
            self._renew_poses(connection)
            with suppress(TimeoutError):
                await asyncio.wait_for(connection.lost.wait(), _POLL_S if subscribed else RETRY_S)

    def _renew_poses(self, connection: Connection) -> None:
        """Poses are small, so they are asked for in JSON, which always works."""
        now_s, heard_s = connection.clock.now(), self._pose_heard_s
        for topic in list(heard_s):
            if topic not in self._pose_topics or now_s - heard_s[topic] > SILENCE_S:
                connection.send({"op": "unsubscribe", "id": "pose", "topic": topic})
                del heard_s[topic]
        for topic in (topic for topic in self._pose_topics if topic not in heard_s):
            request = {"op": "subscribe", "id": "pose", "topic": topic, "queue_length": 1}
            connection.send(request | {"throttle_rate": _POSE_THROTTLE_MS})
            heard_s[topic] = now_s

    def _has_timed_out(self, connection: Connection) -> bool:
        """Whether to subscribe again because of silence. Each attempt waits longer."""
        if connection.clock.now() - self._heard_s < self._timeout_s or connection.is_receiving:
            return False
        self._encoding.handle_silence()
        self._timeout_s = max(self._timeout_s, min(2 * self._timeout_s, _LONG_SILENCE_S))
        return True

    async def _find_topic(self, connection: Connection) -> tuple[str, str | None] | None:
        """Returns the topic to subscribe to, and its type if rosapi lists it."""
        types = await _ask_rosapi(connection)
        self._ask_for_transforms(connection, types or {})
        problem = f"{_NO_ROSAPI}, or type the topic's name."
        usable = sensor_topics(types or {})
        if types is not None:
            try:
                self._topic, problem = choose_topic(types, self._topic, "rosbridge"), ""
            except InputError as error:
                problem = str(error)
        elif self._topic and self._subscribes:
            problem = ""
        problem = problem or self._find_pose_topics(types)
        now_s, goes_unlisted = self._event_queue.now(), types is None and not problem
        self._event_queue.put(
            Notice(now_s, f"{_NO_ROSAPI}." if goes_unlisted else "", kind="rosapi")
        )
        # An error says it already, and a user who typed another topic does not want the Livox.
        is_needless = self._subscribes and (problem or self._settings.topic)
        remedy = "" if is_needless else livox_remedy(types or {})
        self._event_queue.put(Notice(now_s, remedy, kind="livox"))
        self._event_queue.put(Topics(now_s, None if types is None else usable, problem))
        if self._topic is None or problem:
            return None
        return rooted(self._topic), usable.get(self._topic)

    def _ask_for_transforms(self, connection: Connection, types: dict[str, str]) -> None:
        """rosbridge asks for latched messages only if it sees their publishers when it subscribes.

        There is no throttle, because each publisher's one message comes in the same burst.
        """
        is_new = connection is not self._transforms_of
        if self._subscribes and is_new and static_transforms.TOPIC in types:
            self._transforms_of = connection
            connection.send({"op": "subscribe", "id": "mount", "topic": static_transforms.TOPIC})

    def _find_pose_topics(self, types: dict[str, str] | None) -> str:
        """Returns the problem if pose topics are needed and there are none."""
        settings, self._pose_topics = self._settings, []
        if settings.links != "ros" or settings.pose or not self._subscribes:
            return ""
        if types is None:
            self._pose_topics = typed_pose_topics(settings)
            return "" if self._pose_topics else f"{_NO_ROSAPI}, or type the Pose topics."
        try:
            self._pose_topics = choose_pose_topics(types, settings, self._topic or "", "rosbridge")
        except InputError as error:
            return str(error)
        return ""

    def _subscription(self, topic: str, short_type: str | None) -> dict[str, object]:
        limits_hz = self._settings.max_rate_hz, self._throttle.limit_hz
        limit_hz = min(filter(None, limits_hz), default=None)
        return sensor_subscription(topic, short_type, self._encoding.asks_cbor, limit_hz)

    def _report_losses(self, topic: str) -> None:
        """This repeats, because the figures change and a rebuild forgets the warnings."""
        now_s = self._event_queue.now()
        if self._throttle.was_cut_back:
            for notice in self._throttle.notices(now_s, topic):
                self._event_queue.put(notice)
        if most_hz := self._settings.max_rate_hz:
            text = (
                f"{topic} is faster than Rate limit, so only {most_hz:g} of its messages a second "
                "are recorded. Turn Rate limit off to keep them all."
            )
            is_held = self._throttle.knows_rate and is_held_at(most_hz, self._throttle.sensor_hz)
            self._event_queue.put(Notice(now_s, text if is_held else "", "max rate"))

    def _handle_message(self, message: SensorMessage, is_binary: bool, size_bytes: int) -> None:
        if message.topic == static_transforms.TOPIC:
            self._transforms = self._transforms.added(message.fields, message.arrival_s)
            self._event_queue.put(self._transforms)
            return
        now_s = self._connection.clock.now() if self._connection else 0.0
        if message.topic in self._pose_heard_s:
            self._pose_heard_s[message.topic] = now_s
        if type_name := pose_type_of(message.fields):
            self._event_queue.put(replace(message, type_name=type_name), size_bytes)
            return
        header, self._header = self._header, message.fields.get("header")
        # A latched topic hands its last message to every new subscription.
        if not (self._is_fresh and header and repr(header) == repr(self._header)):
            self._event_queue.put(message, size_bytes)
            self._throttle.add_message(_stamp_of(message), message.arrival_s)
        if not self._is_fresh:  # a slow topic is not a silent one
            self._timeout_s = max(SILENCE_S, 3 * (now_s - self._heard_s))
        self._heard_s, self._is_fresh = now_s, False
        if self._encoding.handle_message(is_binary):
            text = "rosbridge sends nothing in CBOR, so JSON is used. Update it for a lighter link."
            self._event_queue.put(Notice(message.arrival_s, text))


def _stamp_of(message: SensorMessage) -> float:
    try:
        return stamp_seconds(message.fields["header"]["stamp"])
    except (KeyError, TypeError, ValueError, OverflowError, IndexError):  # the engine explains it
        return 0.0


async def _ask_rosapi(connection: Connection) -> dict[str, str] | None:
    reply = connection.call("/rosapi/topics")
    await connection.wait_for(reply, _ROSAPI_WAIT_S)
    try:
        listed = reply.result()
        return dict(zip(map(str, listed["topics"]), map(str, listed["types"]), strict=True))
    except (asyncio.InvalidStateError, KeyError, TypeError, ValueError):
        return None
