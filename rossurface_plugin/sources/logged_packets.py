"""Part of a telemetry log. Its attitudes and positions become events only when they are played."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import lz4.frame
import numpy as np
from numpy.typing import NDArray
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from ..events import Event, LocalPosition, Position
from ..kernel import Floats, Records
from .logs import EventBlock, packed, unpacked
from .telemetry import MOTIONS
from .tlog_records import HEAD_BYTES

_ROW = np.dtype([("arrival_s", "f8"), ("message_id", "i2"), ("head", "u1", HEAD_BYTES)])
_POSITIONS = {
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: Position,
    mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED: LocalPosition,
}


@dataclass(frozen=True)
class LoggedPackets:
    records: Records
    others: NDArray[Any]  # the event of each record, or None for a motion

    def __len__(self) -> int:
        return len(self.records)

    @property
    def times_s(self) -> Floats:
        return self.records["arrival_s"]

    def only(self, is_wanted: NDArray[np.bool_]) -> "LoggedPackets":
        return LoggedPackets(self.records[is_wanted], self.others[is_wanted])

    def block(self) -> EventBlock:
        rows = self.records[list(_ROW.names or ())].astype(_ROW)
        others = list(filter(None, self.others))
        extremes = rows[[self.times_s.argmin(), self.times_s.argmax()]]
        outline = [*others, *(event for kind in MOTIONS for event in _motions(extremes, kind))]
        for message_id, kind in _POSITIONS.items():
            for event in _motions(rows, message_id):  # one with no fix is another kind of event
                outline.append(event)
                if isinstance(event, kind):
                    break
        return EventBlock(outline, partial(_events, lz4.frame.compress(rows), packed(others)))


def _motions(rows: Records, message_id: int) -> Iterator[Event]:
    own, layout = rows[rows["message_id"] == message_id], mavlink.mavlink_map[message_id].unpacker
    fields = layout.iter_unpack(own["head"][:, : layout.size].tobytes())
    return map(MOTIONS[message_id], own["arrival_s"].tolist(), fields)


def _events(packed_rows: bytes, packed_others: bytes) -> list[Event]:
    rows = np.frombuffer(lz4.frame.decompress(packed_rows), _ROW)
    others = iter(unpacked(packed_others))
    motions = {message_id: _motions(rows, message_id) for message_id in MOTIONS}
    return [next(motions.get(message_id, others)) for message_id in rows["message_id"].tolist()]
