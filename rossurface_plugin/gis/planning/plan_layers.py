"""The route, the vehicle's mission, the coverage and the gaps, on the map."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import shapely
from qgis.core import QgsCoordinateReferenceSystem, QgsVectorLayer

from ...survey.areas import Area, for_a_map
from ...survey.coverage.gaps import PieceKey
from ...survey.coverage.shares import AreaCoverage
from ...survey.missions.mission import Mission
from ...survey.planning.plan import Plan
from ...survey.shapes import Shape
from ..layer_group import LayerGroup
from ..shown_unit import shown_unit
from ..translation import marked, translated
from . import styles
from .area_layers import feature_of

_SHARES = "field=measured:double&field=drawn:double&field=enough:double&field=complete:integer"
# Each layer's geometry and fields, rank, and style function.
_KINDS: dict[str, tuple[str, int, Callable[[Any], None]]] = {
    marked("Gaps"): ("MultiPolygon?", 60, styles.gaps),
    marked("Vehicle's mission"): ("MultiLineString?", 70, styles.mission),
    marked("Route"): ("MultiLineString?field=purpose:string&field=step:integer", 71, styles.route),
    marked("Coverage"): (f"MultiPolygon?field=label:string&{_SHARES}", 72, styles.coverage),
}


class PlanLayers:
    """A layer is created again if the user removes it, and is removed when it is empty."""

    def __init__(self, group: LayerGroup) -> None:
        self.ids: dict[str, str] = {}
        self._group = group
        self._shown: dict[str, object] = {}
        self._gap_ids: dict[PieceKey, int] = {}

    def show_plan(self, plan: Plan | None) -> None:
        if self._has_changed("Route", plan) and plan:
            lines = [(run.points, run.purpose.value) for run in plan.runs if len(run.points) > 1]
            lines += [(leg, styles.UNSAFE) for leg in plan.unsafe_legs]
            rows = [(shapely.LineString(line), why, n) for n, (line, why) in enumerate(lines, 1)]
            self._fill("Route", rows)

    def show_mission(self, mission: Mission | None) -> None:
        mission = mission if mission and any(i.is_waypoint for i in mission.items) else None
        if self._has_changed("Vehicle's mission", mission) and mission:
            places = [(item.longitude, item.latitude) for item in mission.waypoints]
            self._fill("Vehicle's mission", [(shapely.LineString([places[0], *places]),)])

    def show_coverage(self, areas: Sequence[Area], counts: Sequence[AreaCoverage]) -> None:
        content = [*areas, *counts, shown_unit()] if areas else []
        if not (self._has_changed("Coverage", content) and areas):
            return
        by_name, rows = {each.name: each for each in counts}, []
        for area in areas:
            label = f"{area.name} · {shown_unit().area_text(area.area_m2)}"
            shares: Sequence[float | None] = [None] * 3
            if each := by_name.get(area.name):
                label += f"\n{each.shares}"
                shares = each.measured, each.drawn, each.dense
            rows.append((area.shape, label, *shares, int(bool(each and each.is_good))))
        self._fill("Coverage", rows)

    def show_gaps(
        self, pieces: Mapping[PieceKey, Shape], changed: Iterable[PieceKey], crs: str
    ) -> None:
        if self._has_changed("Gaps", crs):
            self._drop("Gaps")
            self._gap_ids, changed = {}, pieces
        if not (crs and (changed or self._layer("Gaps") is None)):
            return
        layer, present = self._made("Gaps", crs), [key for key in changed if key in pieces]
        provider = layer.dataProvider()
        provider.deleteFeatures([self._gap_ids.pop(key) for key in changed if key in self._gap_ids])
        _, added = provider.addFeatures([feature_of(pieces[key]) for key in present])
        self._gap_ids |= {key: each.id() for key, each in zip(present, added, strict=True)}
        layer.updateExtents()
        layer.triggerRepaint()

    def _has_changed(self, name: str, content: object) -> bool:
        is_missing = bool(content) and self._layer(name) is None
        has_changed, self._shown[name] = is_missing or content != self._shown.get(name), content
        if not content:
            self._drop(name)
        return has_changed

    def _layer(self, name: str) -> Any:
        return self._group.layer(self.ids.get(name, ""))

    def _drop(self, name: str) -> None:
        if name in self.ids:
            self._group.remove([self.ids.pop(name)])

    def _made(self, name: str, crs: str) -> Any:
        if (layer := self._layer(name)) is None:
            source, rank, style = _KINDS[name]
            layer = QgsVectorLayer(source, translated(name), "memory")
            layer.setCrs(QgsCoordinateReferenceSystem(crs))
            layer.setReadOnly(True)
            style(layer)
            is_navigation = name in ("Route", "Vehicle's mission")
            self.ids[name] = self._group.add_to_map(
                layer, rank, is_expanded=False, is_navigation=is_navigation
            )
        return layer

    def _fill(self, name: str, rows: Sequence[Sequence[Any]]) -> None:
        crs, shapes = for_a_map([row[0] for row in rows])
        if (layer := self._layer(name)) is not None and layer.crs().authid() != crs:
            self._drop(name)
        layer = self._made(name, crs)
        features = [feature_of(shape, *row[1:]) for shape, row in zip(shapes, rows, strict=True)]
        layer.dataProvider().truncate()
        layer.dataProvider().addFeatures(features)
        layer.updateExtents()
        layer.triggerRepaint()
