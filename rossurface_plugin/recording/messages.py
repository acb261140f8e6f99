"""Converting messages between the dictionaries of rosbridge and ROS 2's CDR."""

import base64
import dataclasses
import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores

from ..events import SensorMessage
from ..sensors.decode import ros_type_of, type_of
from ..sensors.detections import flag_bytes
from .parts import Message
from .ros_types import declared_types, typestore

_STORE = Stores.ROS2_HUMBLE
# A link's raw bytes are stored as a ROS message too, so that ROS tools still read the whole file.
_BYTES_TOPIC, _BYTES_TYPE = "/rossurface/links/", "std_msgs/msg/UInt8MultiArray"
_ROS1_NAMES = {"sec": "secs", "nanosec": "nsecs"}
_PLAIN = frozenset({bool, int, float, str, np.ndarray})
_NESTED: dict[type, list[str]] = {}  # the fields of each kind of message that are not plain
_DTYPES = {"byte": "u1", "octet": "u1", "char": "u1"}


def as_recorded(message: SensorMessage) -> tuple[SensorMessage, Message | None]:
    """Returns the message as a replay will give it, and its record unless it is malformed."""
    name = message.type_name or ros_type_of(type_of(message.fields) or "")
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            given = {**message.fields, "header": message.fields["header"]}
            if "flags" in given:
                given["flags"] = flag_bytes(given["flags"])
            built = _build(name, given)
        data = bytes(typestore(_STORE).serialize_cdr(built, name))
        fields = as_fields(typestore(_STORE).deserialize_cdr(data, name))
    except Exception:  # whatever came over the wire; the engine will say what is wrong with it
        return message, None
    record = Message(message.arrival_s, message.topic, name, definition(name), data)
    return dataclasses.replace(message, fields=fields, type_name=name), record


def as_event(record: Message) -> SensorMessage:
    fields = as_fields(typestore(_STORE).deserialize_cdr(record.data, record.type_name))
    return SensorMessage(record.arrival_s, record.topic, fields, record.type_name)


def link_bytes_record(link: str, arrival_s: float, data: bytes) -> Message:
    cdr = typestore(_STORE).serialize_cdr(_build(_BYTES_TYPE, {"data": data}), _BYTES_TYPE)
    return Message(arrival_s, _BYTES_TOPIC + link, _BYTES_TYPE, definition(_BYTES_TYPE), bytes(cdr))


def read_link_bytes(record: Message) -> tuple[str, bytes] | None:
    """Returns the link's name and its raw bytes, or None for any other message."""
    if record.type_name != _BYTES_TYPE:
        return None
    return record.topic.removeprefix(_BYTES_TOPIC), as_event(record).fields["data"].tobytes()


@cache
def definition(name: str) -> str:
    return declared_types(_STORE).generate_msgdef(name, ros_version=2)[0]


def _build(name: str, fields: Mapping[str, Any]) -> Any:
    """A field that is missing is zero, as it is in a message that a node leaves alone."""
    values = {}
    for field, (node, detail) in typestore(_STORE).fielddefs[name][1]:
        given = fields.get(field, fields.get(_ROS1_NAMES.get(field, ""), 0))
        values[field] = _value(node, detail, given)
    return typestore(_STORE).types[name](**values)


def _value(node: Any, detail: Any, given: Any) -> Any:
    if node == Nodetype.NAME:
        return _build(detail, given or {})
    if node == Nodetype.BASE and detail[0] == "string":
        return str(given or "")
    if node == Nodetype.BASE and detail[0].startswith("float"):
        return float(np.dtype(detail[0]).type(math.nan if given is None else given))
    if node == Nodetype.BASE:
        return bool(given) if detail[0] == "bool" else given
    (inner_node, inner), length = detail
    if isinstance(given, int | None):
        given = [0] * (length if node == Nodetype.ARRAY else 0)
    if inner_node == Nodetype.NAME or inner[0] == "string":
        return [_value(inner_node, inner, each) for each in given]
    dtype = np.dtype(_DTYPES.get(inner[0], inner[0]))
    if dtype.itemsize == 1 and isinstance(given, str | bytes | bytearray | memoryview):
        return np.frombuffer(base64.b64decode(given) if isinstance(given, str) else given, dtype)
    if (array := np.ascontiguousarray(given, dtype)).ndim != 1:  # JSON's null becomes NaN
        raise ValueError("not a list of numbers")
    return array


def as_fields(value: Any) -> Any:
    """Returns nested dictionaries, as rosbridge sends. Unlike `asdict`, it copies no array."""
    if type(value) is list:
        return [as_fields(item) for item in value]
    if not hasattr(value, "__msgtype__"):
        return value
    fields = vars(value).copy()
    if (nested := _NESTED.get(type(value))) is None:
        nested = _NESTED[type(value)] = [n for n, v in fields.items() if type(v) not in _PLAIN]
    for name in nested:
        fields[name] = as_fields(fields[name])
    return fields
