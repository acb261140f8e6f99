"""The objects as points on the map."""

import time
from typing import Any

import shapely
from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsMarkerSymbol,
    QgsProject,
    QgsProperty,
    QgsRendererCategory,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from ...quality import Findings
from ...quality.object_files import FIELDS, object_rows
from ..layer_group import LayerGroup
from ..planning.area_layers import feature_of
from ..planning.styles import label_settings
from ..shown_unit import shown_unit
from ..translation import tr

_RANK, _INK, _RED = 80, "#1d2228", "#b2182b"
_LABEL = (
    "number || ': ' || format_number(coalesce(least_depth_m, top_m) / {metres!r}, 2) || ' {symbol}'"
    " || if(status = 'unconfirmed', ' ?', '')"
)
# On a small map, the labels of a field of boulders would hide the surface.
_IS_LABELLED = "number <= 5 or status = 'unconfirmed' or @map_scale < 600"
_TYPES = dict.fromkeys(("number", "bearing_deg", "soundings"), "integer")
_TYPES |= dict.fromkeys(("status", "reason"), "string")


class ObjectLayer:
    """If the user removes the layer, it returns with the next findings."""

    def __init__(self, group: LayerGroup) -> None:
        self.id = ""
        self._group, self._drawn_s = group, 0.0
        self._shown: Findings | None = None
        self._unit = shown_unit()

    def show(self, findings: Findings | None) -> None:
        is_shown = findings is self._shown and self._unit == shown_unit()
        if is_shown or not self._group.may_change(self._drawn_s):
            return
        if self._unit != shown_unit():
            self._unit = shown_unit()
            self._group.remove([self.id])
        self._shown, self._drawn_s = findings, time.monotonic()
        if not (findings and findings.search.objects) or findings.inputs.crs.is_engineering:
            self._group.remove([self.id])
            return
        layer = self._group.layer(self.id)
        layer = self._made() if layer is None else layer
        points = [
            (shapely.Point(row["x"], row["y"]), *row.values()) for row in object_rows(findings)
        ]
        with QgsProject.blockDirtying(QgsProject.instance()):
            layer.setCrs(QgsCoordinateReferenceSystem(findings.inputs.crs.to_wkt()))
            layer.dataProvider().truncate()
            layer.dataProvider().addFeatures([feature_of(*point) for point in points])
            layer.updateExtents()
            layer.triggerRepaint()

    def _made(self) -> Any:
        fields = (f"field={name}:{_TYPES.get(name, 'double')}" for name in FIELDS)
        layer = QgsVectorLayer(f"MultiPoint?{'&'.join(fields)}", tr("Objects"), "memory")
        layer.setReadOnly(True)
        kinds = [
            QgsRendererCategory("confirmed", _marker("circle", _INK), tr("Confirmed")),
            QgsRendererCategory("unconfirmed", _marker("diamond", _RED), tr("Unconfirmed")),
        ]
        layer.setRenderer(QgsCategorizedSymbolRenderer("status", kinds))
        label = _LABEL.format(metres=self._unit.metres, symbol=self._unit.symbol)
        labels = label_settings(label, Qgis.LabelPlacement.OrderedPositionsAroundPoint)
        labels.isExpression, labels.dist = True, 3
        labels.dataDefinedProperties().setProperty(
            labels.Property.Show, QgsProperty.fromExpression(_IS_LABELLED)
        )
        layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
        layer.setLabelsEnabled(True)
        self.id = self._group.add_to_map(layer, _RANK)
        return layer


def _marker(shape: str, colour: str) -> Any:
    edge = {"name": shape, "color": "0,0,0,0", "size": "4.5"}
    symbol = QgsMarkerSymbol.createSimple(edge | {"outline_color": "white", "outline_width": "0.9"})
    inner = QgsMarkerSymbol.createSimple(edge | {"outline_color": colour, "outline_width": "0.4"})
    symbol.appendSymbolLayer(inner.symbolLayer(0).clone())
    return symbol
