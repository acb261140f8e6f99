"""Following one autopilot among a link's talkers, live and in a replay alike."""

from typing import Any

from ..events import Event, Notice
from . import telemetry


class Follower:
    def __init__(self, system_id: int) -> None:
        self.autopilot: telemetry.Sender | None = None
        self._system_id = system_id

    def hear(self, message: Any, arrival_s: float) -> Event | None:
        sender = telemetry.sender(message)
        if telemetry.is_autopilot(message, self._system_id):
            self.autopilot = self.autopilot or sender
            if sender[0] != (followed := self.autopilot[0]):
                text = f"Several vehicles share the link: {followed} is followed (--system)."
                return Notice(arrival_s, text)
        if sender == self.autopilot:
            return telemetry.to_event(message, arrival_s)
        is_aboard = self.autopilot and sender[0] == self.autopilot[0]
        return telemetry.to_depth(message, arrival_s) if is_aboard else None
