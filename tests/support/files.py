"""Events written as the packets and files that a vehicle would leave."""

import struct
from functools import cache

import numpy as np
from mcap.writer import Writer as McapWriter
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from rossurface_plugin import events

CONTAINERS = ("ros1", "sqlite3", "mcap", "ros1-mcap")
_typestore = cache(get_typestore)


def packet(event, system=1, component=1, version=2):
    link = mavlink.MAVLink(None, system, component)
    if place := getattr(event, "place", None):
        place = [
            round(place.latitude * 1e7),
            round(place.longitude * 1e7),
            round(place.altitude_m * 1e3),
        ]
    match event:
        case events.Heartbeat():
            message = link.heartbeat_encode(2 if event.is_aircraft else 11, 3, 0, 0, 4)
        case events.Attitude():
            message = link.attitude_encode(event.boot_ms, *event.euler_rad, *event.rates_rad_s)
        case events.Position():
            speeds = (round(speed * 100) for speed in event.velocity_ned)
            message = link.global_position_int_encode(event.boot_ms, *place, 0, *speeds, 0)
        case events.Home():
            message = link.home_position_encode(*place, 0, 0, 0, [1, 0, 0, 0], 0, 0, 0)
        case events.Origin():
            message = link.gps_global_origin_encode(*place)
        case events.SystemTime():
            message = link.system_time_encode(round(event.unix_s * 1e6), 0)
        case events.Depth():
            range_cm = round(event.range_m * 100)
            message = link.distance_sensor_encode(event.boot_ms, 10, 10_000, range_cm, 1, 0, 25, 0)
        case _:
            message = event
    return message.pack(link, force_mavlink1=version == 1)


def tlog_records(stream, **how):
    return [struct.pack(">Q", round(each.arrival_s * 1e6)) + packet(each, **how) for each in stream]


def write_tlog(path, stream, **how):
    path.write_bytes(b"".join(tlog_records(stream, **how)))
    return path


def write_bag(path, stream, container="ros1", store=Stores.ROS2_HUMBLE, packing=None):
    types = _typestore(Stores.ROS1_NOETIC if "ros1" in container else store)
    serialise = types.serialize_ros1 if "ros1" in container else types.serialize_cdr
    records = []
    for event in stream:
        kind = {"ranges": "LaserScan", "range": "Range", "data": "PointCloud2"}
        name = event.type_name or "sensor_msgs/msg/" + next(
            kind[key] for key in kind if key in event.fields
        )
        data = bytes(serialise(_typed(types, name, event.fields), name))
        records.append((event.topic, name, round(event.arrival_s * 1e9), data))
    topics = {topic: name for topic, name, *_ in records}
    if container == "ros1-mcap":
        with path.open("wb") as stream:
            writer = McapWriter(stream, chunk_size=4096)
            writer.start(profile="ros1")
            channels = {
                topic: writer.register_channel(
                    topic, "ros1", writer.register_schema(name.replace("/msg", ""), "ros1msg", b"")
                )
                for topic, name in topics.items()
            }
            for topic, _, time_ns, data in records:
                writer.add_message(channels[topic], time_ns, data, time_ns)
            writer.finish()
        return path
    if container == "ros1":
        writer = rosbag1.Writer(path)
        if packing:
            writer.set_compression(writer.CompressionFormat[packing])
            writer.chunk_threshold = 4096
    else:
        writer = rosbag2.Writer(
            path, version=9, storage_plugin=rosbag2.StoragePlugin[container.upper()]
        )
    with writer:
        links = {t: writer.add_connection(t, name, typestore=types) for t, name in topics.items()}
        for topic, _, time_ns, data in records:
            writer.write(links[topic], time_ns, data)
    return path


def _typed(types, name, fields):
    values = {}
    for field, (node, detail) in types.fielddefs[name][1]:
        absent = {Nodetype.NAME: {}, Nodetype.BASE: "" if detail[0] == "string" else 0}
        value = fields.get(
            field, np.zeros(detail[1]) if node == Nodetype.ARRAY else absent.get(node)
        )
        if isinstance(value, dict):
            value = _typed(types, detail, value)
        elif isinstance(value, list):
            value = [_typed(types, detail[0][1], item) for item in value]
        values[field] = value
    return types.types[name](**values)
