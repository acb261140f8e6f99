"""Missions to and from the vehicle, over a MAVLink link that runs on another thread."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...errors import LinkError, UnsafeRouteError
from ...events import Event, GeodeticPosition, Home, Position
from ...progress import Cancelled, Progress, ignore_progress, never_cancelled
from ...survey.missions.download import Download
from ...survey.missions.transfer import RemoteAutopilot, TransferResult, request_for_current_item
from ...survey.missions.upload import Upload
from .mavlink_requests import OUR_ID

_POSITION_TIMEOUT_S = 5.0  # a request for positions may be lost, and is made again after 3 s
_FRESH_S, _ASK_AGAIN_S = 5.0, 0.5
_TIMEOUT_S, _HOME_TIMEOUT_S, _POLL_S = 10.0, 2.0, 0.02


@dataclass(frozen=True)
class VehicleLocation:
    position: GeodeticPosition | None = None
    home: GeodeticPosition | None = None


@dataclass(frozen=True)
class MissionProgress:
    item: int  # the one that the vehicle is heading for
    items: int
    is_complete: bool


class MissionClient:
    """The link's thread calls `handle_event`, `due` and `disconnect`. Others call the rest."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._autopilot: RemoteAutopilot | None = None
        self._transfer: Upload | Download | None = None
        self._is_started = False
        self._heartbeat: Any = None
        self._mission_state: int | None = None  # as last reported in the present mode
        self._ask_for_state_s = math.inf
        self._position: GeodeticPosition | None = None
        self._home: GeodeticPosition | None = None
        self._position_s = self._progress_s = -math.inf
        self._progress: MissionProgress | None = None

    @property
    def location(self) -> VehicleLocation:
        """A stale position is left out, so that no plan starts from it."""
        is_fresh = time.monotonic() - self._position_s < _FRESH_S
        position, autopilot = self._position if is_fresh else None, self._autopilot
        if position and autopilot and autopilot.flies and not autopilot.is_armed:
            return VehicleLocation(position, position)  # arming will move its home here
        return VehicleLocation(position, self._home)

    @property
    def progress(self) -> MissionProgress | None:
        """It is None unless the vehicle has just reported a running or a finished mission."""
        return self._progress if time.monotonic() - self._progress_s < _FRESH_S else None

    @property
    def flies(self) -> bool:
        return bool(self._autopilot and self._autopilot.flies)

    def find_vehicle(self, cancelled: Cancelled = never_cancelled) -> VehicleLocation:
        """Waits for a heartbeat, and then briefly for the position and the home."""
        self._wait_for_autopilot(cancelled)
        _wait(lambda: bool(self.location.position and self._home), _HOME_TIMEOUT_S, cancelled)
        return self.location

    def check_ready(
        self, upload: Upload, cancelled: Cancelled = never_cancelled
    ) -> GeodeticPosition:
        """Returns the vehicle's position. Raises an error if it must not get this upload now."""
        self.find_vehicle(cancelled)
        _wait(lambda: bool(self.location.position), _POSITION_TIMEOUT_S, cancelled)
        self._refresh_state(cancelled)
        position = self.location.position
        if (autopilot := self._autopilot) and (refusal := upload.refusal(autopilot)):
            raise LinkError(refusal)
        if position is None:
            raise UnsafeRouteError(
                "Nothing was sent: the vehicle has no position, so its way to the first waypoint "
                "cannot be checked. Wait for its GPS fix, and upload again."
            )
        return position

    def run(
        self,
        transfer: Upload | Download,
        cancelled: Cancelled = never_cancelled,
        progress: Progress = ignore_progress,
    ) -> TransferResult:
        """Runs the transfer to its end. Raises LinkError if it fails."""
        self._wait_for_autopilot(cancelled)
        if isinstance(transfer, Upload):
            self._refresh_state(cancelled)
            transfer.check_position(self.location.position)
        with self._lock:
            if self._transfer:
                raise LinkError("Another mission is being transferred. Wait for it to end.")
            self._transfer, self._is_started = transfer, False
        try:
            while self._autopilot and not (transfer.outcome or cancelled()):
                progress(transfer.progress)
                time.sleep(_POLL_S)
        finally:
            with self._lock:
                self._transfer = None
                outcome = transfer.abandon(
                    "it was cancelled" if self._autopilot else "the link closed"
                )
        if not outcome.succeeded:
            raise LinkError(outcome.text)
        return outcome

    def handle_event(self, message: Any, event: Event | None, now_s: float) -> None:
        """Takes a message from the autopilot, and the event that was made from it."""
        if isinstance(event, Position):
            self._position, self._position_s = event.place, time.monotonic()
        elif isinstance(event, Home):
            self._home = event.place
        elif message.get_type() in ("HEARTBEAT", "MISSION_CURRENT"):
            self._update_state(message)
        if message.get_type().startswith(("MISSION_", "COMMAND_ACK")) and _is_ours(message):
            with self._lock:
                if self._transfer and self._is_started:
                    self._transfer.handle_event(message, now_s)

    def due(self, now_s: float) -> list[Any]:
        with self._lock:
            if (autopilot := self._autopilot) and now_s >= self._ask_for_state_s:
                self._ask_for_state_s = now_s + _ASK_AGAIN_S
                return [request_for_current_item((autopilot.system, autopilot.component))]
            if not (self._transfer and self._autopilot):
                return []
            if not self._is_started:
                self._is_started = True
                self._transfer.start(self._autopilot, now_s)
            return self._transfer.due(now_s)

    def disconnect(self) -> None:
        self._autopilot = self._position = self._home = None
        self._heartbeat = self._mission_state = None

    def _update_state(self, message: Any) -> None:
        with self._lock:
            if message.get_type() == "MISSION_CURRENT":
                self._mission_state = message.mission_state
                self._progress, self._progress_s = _progress_of(message), time.monotonic()
            else:
                if self._heartbeat and self._heartbeat.custom_mode != message.custom_mode:
                    self._mission_state = None
                self._heartbeat = message
            if self._heartbeat:
                self._autopilot = RemoteAutopilot.of(self._heartbeat, self._mission_state)
                if self._autopilot.is_running and isinstance(self._transfer, Upload):
                    self._transfer.notice_running()

    def _refresh_state(self, cancelled: Cancelled) -> None:
        """In Auto, only a fresh MISSION_CURRENT tells whether the mission is over."""
        with self._lock:
            if not (self._autopilot and (self._autopilot.is_in_auto or self._autopilot.is_running)):
                return
            self._mission_state, self._ask_for_state_s = None, -math.inf
            self._autopilot = RemoteAutopilot.of(self._heartbeat)
        _wait(lambda: self._mission_state is not None, _HOME_TIMEOUT_S, cancelled)
        with self._lock:
            self._ask_for_state_s = math.inf

    def _wait_for_autopilot(self, cancelled: Cancelled) -> None:
        if not _wait(lambda: self._autopilot is not None, _TIMEOUT_S, cancelled):
            raise LinkError("No vehicle was heard, so nothing was sent. Check the MAVLink address.")


def _progress_of(current: Any) -> MissionProgress | None:
    if current.mission_state == mavlink.MISSION_STATE_COMPLETE:
        return MissionProgress(current.seq, current.total, is_complete=True)
    if current.mission_state == mavlink.MISSION_STATE_ACTIVE:
        return MissionProgress(current.seq, current.total, is_complete=False)
    return None


def _is_ours(message: Any) -> bool:
    """A forwarded link also carries the answers to the pilot's station."""
    addressee = getattr(message, "target_system", 0), getattr(message, "target_component", 0)
    return all(asked in (own, 0) for asked, own in zip(addressee, OUR_ID, strict=True))


def _wait(condition: Callable[[], bool], timeout_s: float, cancelled: Cancelled) -> bool:
    deadline_s = time.monotonic() + timeout_s
    while not (condition() or cancelled()) and time.monotonic() < deadline_s:
        time.sleep(_POLL_S)
    return condition()
