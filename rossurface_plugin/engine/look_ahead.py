"""Decodes and filters a sensor's messages many at a time, before the engine is fed them.

The surface is the same. It is quicker because each step's code stays in the processor's cache.
"""

from collections.abc import Iterator
from dataclasses import replace

from .. import events
from ..errors import MessageError
from ..events import Event, Heartbeat, SensorMessage
from ..sensors import Scan, decode
from ..sensors.poses import pose_type
from .acquisition import Acquisition
from .sensor_pipeline import SensorPipeline
from .transitions import Conditional

_MOST_EVENTS, _MOST_POINTS = 1000, 32_768
# These never change the settings in force, on which the filters depend.
_TELEMETRY = frozenset(
    {
        *events.MOTIONS,
        events.GpsStatus,
        events.EkfStatus,
        events.Battery,
        events.SystemTime,
        events.Home,
        events.Origin,
    }
)


def read_ahead(unread: Iterator[Event], acquisition: Acquisition) -> list[Event]:
    """Returns the next events, up to one that may change the settings. Feed them all."""
    sensor, heartbeat = acquisition.first, acquisition.vehicle.state.heartbeat
    read: list[Event] = []
    scans: list[tuple[SensorMessage, Scan]] = []
    points = 0
    for event in unread:
        read.append(event)
        if type(event) not in _TELEMETRY and not _repeats(event, heartbeat):
            if (decoded := _decoded(event, sensor)) is None:
                break
            scans.append(decoded)
            points += len(decoded[1].xyz)
        if points >= _MOST_POINTS or len(read) >= _MOST_EVENTS:
            break
    sensor.preprocessor.filter_ahead(scans)
    return read


def _repeats(event: Event, heartbeat: Heartbeat | None) -> bool:
    if heartbeat is None or type(event) is not Heartbeat:
        return False
    return replace(event, arrival_s=heartbeat.arrival_s) == heartbeat


def _decoded(event: Event, sensor: SensorPipeline) -> tuple[SensorMessage, Scan] | None:
    """Returns None unless the event is an undamaged message of a sensor that is known."""
    if isinstance(event, Conditional) and event.applies(sensor.chooser.in_force):
        event = event.event
    if type(event) is not SensorMessage or pose_type(event.type_name):
        return None
    try:
        scan = decode(event.fields)
    except MessageError:
        return None
    return (event, scan) if sensor.preprocessor.is_known(event.topic, scan) else None
