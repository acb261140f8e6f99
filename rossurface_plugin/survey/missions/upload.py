"""Uploads the fence, then the mission, and then makes the first item current."""

import struct
from collections.abc import Sequence
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ...errors import InputError
from ...events import GeodeticPosition
from ...formatting import counted
from ...navigation.projection import distance_m
from .dialects import as_sent, from_held
from .first_item import FirstItem
from .item_upload import UNCHANGED, ItemUpload
from .mission import AltitudeFrame, Command, Mission, MissionItem
from .transfer import FENCE, RemoteAutopilot, TransferResult, to_wire

_IS_RUNNING = (
    "Nothing was sent: the vehicle is running a mission, and would turn straight to an item of "
    "the new one. Switch it to Hold or Loiter in your ground station, and upload again."
)
_MOVED_M = 10.0


class Upload:
    """An upload succeeds only when everything is read back and the first item is current.

    `position` is where the vehicle was when the mission's first leg was routed.
    """

    def __init__(
        self,
        mission: Mission,
        fence: Sequence[MissionItem] = (),
        position: GeodeticPosition | None = None,
    ) -> None:
        if not mission.waypoints:
            raise InputError("The mission has no waypoints, so there is nothing to upload.")
        for number, item in enumerate(mission.items, 1):
            try:
                to_wire(item, number, (0, 0)).pack(mavlink.MAVLink(None))
            except (struct.error, OverflowError):
                raise InputError(f"Item {number} holds a number too large for MAVLink.") from None
        self.outcome: TransferResult | None = None
        self._mission, self._position = mission, position
        self._fence = ItemUpload(fence, FENCE) if fence else None
        self._items: ItemUpload | None = None
        self._steps: list[ItemUpload | FirstItem] = []  # those that are left
        self._autopilot: RemoteAutopilot | None = None

    @property
    def progress(self) -> float:
        parts = [each for each in (self._fence, self._items) if each]
        return sum(each.progress * each.size for each in parts) / (sum(n.size for n in parts) or 1)

    def start(self, autopilot: RemoteAutopilot, now_s: float) -> None:
        if self.outcome:
            return
        if refusal := self.refusal(autopilot):
            self.outcome = TransferResult(refusal, is_untouched=True)
            return
        items = as_sent(self._mission, autopilot, self._position)
        self._autopilot, self._items = autopilot, ItemUpload(items)
        self._steps = [*filter(None, [self._fence]), self._items, FirstItem(items)]
        self._steps[0].start(autopilot, now_s)

    def refusal(self, autopilot: RemoteAutopilot) -> str:
        if autopilot.flies and any(map(_is_on_the_ground, self._mission.waypoints)):
            return (
                "Nothing was sent: the vehicle is an aircraft, and this mission is at ground level."
            )
        if not autopilot.flies and self._mission.flies:
            return "Nothing was sent: this mission is an aircraft's, and the vehicle is not one."
        return _IS_RUNNING if autopilot.is_running else ""

    def check_position(self, position: GeodeticPosition | None) -> None:
        """Call this before `start`. The vehicle may have moved while the user was confirming."""
        if self._position and position and distance_m(self._position, position) > _MOVED_M:
            self.outcome = TransferResult(
                "Nothing was sent: the vehicle has moved since its first leg was routed. "
                "Keep it in one place, and upload again.",
                is_untouched=True,
            )

    def notice_running(self) -> None:
        """Fails the upload if the vehicle starts its mission before the first item is current."""
        step = self._steps[0] if self._steps else None
        if step and not (isinstance(step, FirstItem) and step.is_accepted):
            self.outcome = self.outcome or TransferResult(
                "The upload failed: the vehicle started its mission in the meantime, perhaps at "
                "the wrong item. Switch it to Hold or Loiter now, and upload again."
            )

    def handle_event(self, message: Any, now_s: float) -> None:
        if self._steps and not self.outcome:
            self._steps[0].handle_event(message, now_s)

    def due(self, now_s: float) -> list[Any]:
        messages = []
        while self._autopilot and not self.outcome:
            messages += self._steps[0].due(now_s)
            if not (ended := self._steps[0].outcome):
                break
            if not ended.succeeded:
                self._fail(ended)
            elif len(self._steps) == 1:
                self._succeed(self._autopilot)
            else:
                del self._steps[0]
                self._steps[0].start(self._autopilot, now_s)
        return messages

    def abandon(self, why: str) -> TransferResult:
        if self.outcome:
            return self.outcome
        if self._steps:
            return self._fail(self._steps[0].abandon(why))
        self.outcome = TransferResult(f"The upload failed: {why}. {UNCHANGED}", is_untouched=True)
        return self.outcome

    def _fail(self, step: TransferResult) -> TransferResult:
        if self._steps[0] is self._fence:
            self.outcome = TransferResult(f"{step.text} {UNCHANGED}", is_untouched=True)
        else:
            fence = " Its fence was replaced." if self._fence else ""
            self.outcome = TransferResult(step.text + fence)
        return self.outcome

    def _succeed(self, autopilot: RemoteAutopilot) -> None:
        held = from_held(self._items.held if self._items else [], autopilot)
        sent = counted(len(held.waypoints), "waypoint") + (" and the fence" if self._fence else "")
        text = f"Uploaded {sent}, and verified by reading back. It will start from its first item."
        if autopilot.is_in_auto:
            text += " To start it, switch to Hold and then to Auto."
        self.outcome = TransferResult(text, held, succeeded=True)


def _is_on_the_ground(item: MissionItem) -> bool:
    relative = item.global_frame != AltitudeFrame.SEA_LEVEL
    return item.command == Command.WAYPOINT and relative and item.altitude_m == 0
