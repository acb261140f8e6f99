"""Choosing the sensor topic, alike for a bag and for rosbridge."""

import re
from collections.abc import Mapping, Sequence

from ..errors import InputError
from ..sensors import SENSOR_TYPES, sensor_type

_LISTED = 8
_LIVOX = re.compile(r"livox\w*/(msg/)?CustomMsg")


def sensor_topics(types: Mapping[str, str]) -> dict[str, str]:
    """Returns the topics that can be read, each with its type's short name."""
    return {name: short for name in sorted(types) if (short := sensor_type(types[name]))}


def rooted(topic: str) -> str:
    """Adds the first slash, which people and some ROS 1 bags leave off."""
    return "/" + topic.removeprefix("/")


def listed(names: Sequence[str]) -> str:
    listing = ", ".join(repr(name[:80])[1:-1] for name in names[:_LISTED])
    return f"{listing}, …" if len(names) > _LISTED else listing


def livox_remedy(types: Mapping[str, str]) -> str:
    """Returns what to do about a topic in Livox's own type, or "" if there is none."""
    if names := sorted(name for name in types if _LIVOX.fullmatch(types[name])):
        return (
            f"{listed(names)} is a Livox CustomMsg, which cannot be read. Start the Livox driver "
            "with xfer_format set to 0, so that it publishes a PointCloud2."
        )
    return ""


def choose_topic(types: Mapping[str, str], wanted: str | None, holder: str) -> str:
    """Returns the wanted topic, or else the only sensor topic that `holder` has."""
    usable = list(sensor_topics(types))
    readable = f"{', '.join(SENSOR_TYPES[:-1])} or {SENSOR_TYPES[-1]}"
    listing = listed(usable)
    if wanted is None:
        if len(usable) == 1:
            return usable[0]
        if usable:
            raise InputError(
                f"There are several sensor topics in {holder}: choose one of {listing}."
            )
        raise InputError(f"There is no {readable} topic in {holder}. {livox_remedy(types)}".strip())
    for name, ros_type in types.items():
        if rooted(name) == rooted(wanted):
            if name not in usable:
                unread = f"The topic {wanted} is a {ros_type[:80]!r}, not a {readable}."
                raise InputError(livox_remedy({name: ros_type}) or unread)
            return name
    others = f"choose one of {listing}" if usable else f"it has no {readable} topic at all"
    raise InputError(f"There is no topic {wanted} in {holder}: {others}.")
