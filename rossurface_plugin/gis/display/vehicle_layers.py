"""The vehicle and its track, on the map and in 3D."""

import math
import time
from functools import partial
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsLineString,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPoint,
    QgsProperty,
    QgsVectorLayer,
)

from ...engine import VehiclePose
from ...events import Triple
from ..layer_group import LayerGroup
from ..translation import marked, translated
from ..view3d import symbols

_COLOUR = "#e8290c"
_TRACK_STEP_M = 1.0
_TRACK_POINTS = 5000
_TURN_S = 0.25
_RANKS = {marked("Track"): 90, marked("Vehicle"): 91}
# A dart with a fin, in metres ahead, to starboard and up. QGIS would not exaggerate a point symbol.
_NOSE, _PORT, _STARBOARD, _TAIL, _FIN = (4, 0, 0), (-3, -2, 0), (-3, 2, 0), (-2, 0, 0), (-2, 0, 1.5)
_DART = (_NOSE, _PORT, _TAIL, _STARBOARD, _NOSE, _FIN, _PORT, _FIN, _STARBOARD)


class VehicleLayers:
    def __init__(self, group: LayerGroup, crs: Any, length_m: float) -> None:
        self.pose: VehiclePose | None = None
        self.ids: dict[str, str] = {}
        self._group, self._crs, self._length_m = group, crs, length_m
        self._track: list[Triple] = []
        self._step_m = _TRACK_STEP_M
        self._shown: dict[str, VehiclePose] = {}
        # A 3D layer is blank while it reloads, so each shape has two that take turns.
        self._turns, self._turn_s = ["a", "b"], 0.0

    def move(self, pose: VehiclePose) -> None:
        self.pose, here = pose, (pose.x, pose.y, pose.height_m)
        if not self._track or math.dist(here, self._track[-1]) >= self._step_m:
            self._track.append(here)
        if len(self._track) > _TRACK_POINTS:  # this limits the cost of drawing a long track
            self._track, self._step_m = self._track[::2], 2 * self._step_m

    def copy_track(self, other: "VehicleLayers") -> None:
        self._track, self._step_m = other._track, other._step_m

    def behind(self, distance_m: float) -> Triple | None:
        """Returns the track's point at this distance from the vehicle, or else its start."""
        if self.pose is None:
            return None
        here = nearer = self.pose.x, self.pose.y, self.pose.height_m
        for place in reversed(self._track):
            near_m, far_m = math.dist(here, nearer), math.dist(here, place)
            if far_m >= distance_m:
                share = (distance_m - near_m) / (far_m - near_m)
                x, y, height = (a + (b - a) * share for a, b in zip(nearer, place, strict=True))
                return x, y, height
            nearer = place
        return nearer

    def refresh_map(self) -> None:
        if pose := self._new_pose_for("Track"):
            self._set("Track", pose, self._track_to(pose)).triggerRepaint()
        if pose := self._new_pose_for("Vehicle"):
            self._set("Vehicle", pose, QgsPoint(pose.x, pose.y, pose.height_m)).triggerRepaint()

    def refresh_3d(self, is_busy: bool) -> None:
        since_s = time.monotonic() - self._turn_s
        if not is_busy or since_s > _TURN_S:  # the newer layer has loaded
            self._empty(f"3D track {self._turns[1]}")
            self._empty(f"3D vehicle {self._turns[1]}")
        if since_s < (4 * _TURN_S if is_busy else _TURN_S):
            return
        older, newer = self._turns
        if pose := self._new_pose_for(f"3D track {older}"):
            self._turn_s = time.monotonic()
            self._turns.reverse()
            before = self._shown.get(f"3D vehicle {older}", pose)
            if math.dist((before.x, before.y), (pose.x, pose.y)) > self._length_m / 2:
                self._empty(f"3D vehicle {older}")  # it would look like a second vehicle
            self._set(f"3D track {newer}", pose, self._track_to(pose)).trigger3DUpdate()
            dart = _dart(pose, self._length_m / (_NOSE[0] - _PORT[0]))
            self._set(f"3D vehicle {newer}", pose, dart).trigger3DUpdate()

    def _empty(self, name: str) -> None:
        layer = self._group.layer(self.ids.get(name, ""))
        if self._shown.pop(name, None) and layer is not None:
            layer.dataProvider().changeGeometryValues({1: QgsGeometry()})
            layer.trigger3DUpdate()

    def _new_pose_for(self, name: str) -> VehiclePose | None:
        is_there = self._group.layer(self.ids.get(name, "")) is not None
        return None if is_there and self._shown.get(name) == self.pose else self.pose

    def _track_to(self, pose: VehiclePose) -> Any:
        return _line([*self._track, (pose.x, pose.y, pose.height_m)])

    def _set(self, name: str, pose: VehiclePose, shape: Any) -> Any:
        self._shown[name] = pose
        if (layer := self._group.layer(self.ids.get(name, ""))) is None:
            layer = self._new_layer(name, shape.geometryType())
        # A shape made in Python takes the GIL whenever a render thread reads it, which can
        # deadlock QGIS. Its clone is plain C++.
        geometry = QgsGeometry(shape.clone())
        layer.dataProvider().changeFeatures({1: {0: pose.heading_deg}}, {1: geometry})
        layer.updateExtents()
        return layer

    def _new_layer(self, name: str, kind: str) -> Any:
        layer = QgsVectorLayer(f"{kind}Z?field=heading:double", translated(name), "memory")
        layer.setCrs(self._crs)
        layer.dataProvider().addFeature(QgsFeature(layer.fields()))
        layer.setReadOnly(True)
        if name in _RANKS:
            line_style = {"color": _COLOUR, "width": "0.4"}
            symbol = _arrow() if kind == "Point" else QgsLineSymbol.createSimple(line_style)
            layer.renderer().setSymbol(symbol)
            self.ids[name] = self._group.add_to_map(layer, _RANKS[name], is_navigation=True)
        else:
            self.ids[name] = self._group.add_to_3d(layer, partial(symbols.lines, _COLOUR, 2))
        return layer


def _line(points: list[Triple]) -> Any:
    return QgsLineString(*map(list, zip(*points, strict=True)))


def _dart(pose: VehiclePose, scale: float) -> Any:
    heading_rad = math.radians(pose.heading_deg)
    east, north = scale * math.sin(heading_rad), scale * math.cos(heading_rad)
    return _line(
        [
            (
                pose.x + ahead * east + aside * north,
                pose.y + ahead * north - aside * east,
                pose.height_m + scale * up,
            )
            for ahead, aside, up in _DART
        ]
    )


def _arrow() -> Any:
    style = {"name": "arrow", "color": _COLOUR, "outline_color": "white", "outline_width": "0.3"}
    arrow = QgsMarkerSymbol.createSimple(style | {"size": "8"})
    arrow.setDataDefinedAngle(QgsProperty.fromField("heading"))
    return arrow
