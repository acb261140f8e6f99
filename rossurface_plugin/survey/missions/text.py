"""A mission as the text of a .waypoints, .plan or .gpx file."""

import json
import math
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

from ... import __version__
from .mission import Command, Mission

_ARDUPILOT, _QUADROTOR, _BOAT = 3, 2, 11  # MAV_AUTOPILOT and MAV_TYPE values
_GPX = "http://www.topografix.com/GPX/1/1"


def waypoints_text(mission: Mission) -> str:
    lines = ["QGC WPL 110"]
    for number, item in enumerate(mission.numbered()):
        heading = (number, int(number == 0), int(item.frame), int(item.command))
        params = (f"{each:.9g}".replace("nan", "NaN") for each in item.params)
        place = (f"{item.latitude:.7f}", f"{item.longitude:.7f}", f"{item.altitude_m:.2f}")
        lines.append("\t".join([*map(str, heading), *params, *place, "1"]))
    return "\n".join(lines) + "\n"


def plan_text(mission: Mission) -> str:
    home, *rest = mission.numbered()
    items = [
        {
            "type": "SimpleItem",
            "autoContinue": True,
            "command": int(item.command),
            "doJumpId": number,
            "frame": int(item.frame),
            "params": [
                *(None if math.isnan(each) else each for each in item.params),
                *(item.latitude, item.longitude, item.altitude_m),
            ],
        }
        for number, item in enumerate(rest, 1)
    ]
    body: dict[str, Any] = {
        "version": 2,
        "firmwareType": _ARDUPILOT,
        "vehicleType": _QUADROTOR if mission.flies else _BOAT,
        "plannedHomePosition": [home.latitude, home.longitude, home.altitude_m],
        "items": items,
    }
    if speeds := [item.params[1] for item in rest if item.command == Command.CHANGE_SPEED]:
        body |= dict.fromkeys(("cruiseSpeed", "hoverSpeed"), speeds[0]) if speeds[0] > 0 else {}
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": f"ROS Surface {__version__}",
        "mission": body,
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(plan, indent=2) + "\n"


def gpx_text(mission: Mission) -> str:
    """Writes one route, and names each point by its number in the mission."""
    creator = f"ROS Surface {__version__}"
    root = ElementTree.Element("gpx", xmlns=_GPX, version="1.1", creator=creator)
    route = ElementTree.SubElement(root, "rte")
    ElementTree.SubElement(route, "name").text = "Survey"
    for number, item in enumerate(mission.items, 1):
        if item.is_waypoint:
            place = {"lat": f"{item.latitude:.7f}", "lon": f"{item.longitude:.7f}"}
            point = ElementTree.SubElement(route, "rtept", place)
            ElementTree.SubElement(point, "name").text = f"WP{number:03}"
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


FORMATS: dict[str, Callable[[Mission], str]] = {
    ".waypoints": waypoints_text,
    ".plan": plan_text,
    ".gpx": gpx_text,
}
