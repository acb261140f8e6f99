"""Follows one autopilot among the senders on a link, both live and in a replay."""

from dataclasses import replace
from typing import Any

from ..events import Depth, Event, Heartbeat, Notice
from . import telemetry


class AutopilotFilter:
    def __init__(self, system_id: int) -> None:
        self.autopilot: telemetry.Sender | None = None
        self._system_id = system_id
        self._translator = telemetry.Translator()
        self._heartbeat: Heartbeat | None = None
        self._sends_water_depth = False

    def handle_event(self, message: Any, arrival_s: float) -> Event | None:
        sender = telemetry.sender(message)
        if telemetry.is_autopilot(message, self._system_id):
            self.autopilot = self.autopilot or sender
            if sender[0] != (followed := self.autopilot[0]):
                text = f"Several vehicles share the link: {followed} is followed (--system)."
                return Notice(arrival_s, text)
        if sender == self.autopilot:
            event = self._translator.event(message, arrival_s)
        elif self.autopilot and sender[0] == self.autopilot[0]:
            event = telemetry.to_depth(message, arrival_s)
        else:
            return None
        if isinstance(event, Heartbeat):
            self._heartbeat = event
            return telemetry.with_water_depth(event) if self._sends_water_depth else event
        if isinstance(event, Depth) and message.get_type() == "WATER_DEPTH":
            return self._after_water_depth(event)
        return event

    def _after_water_depth(self, depth: Depth) -> Event:
        """Replaces a rover's first WATER_DEPTH with a heartbeat that says it is a boat."""
        is_first, self._sends_water_depth = not self._sends_water_depth, True
        if is_first and (heartbeat := self._heartbeat):
            boat = telemetry.with_water_depth(heartbeat)
            if boat != heartbeat:
                return replace(boat, arrival_s=depth.arrival_s)
        return depth
