"""Shows on the map the shore, the dams, the areas and the design that the job has."""

from contextlib import suppress
from functools import partial
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsLineSymbol,
    QgsProject,
    QgsRendererCategory,
    QgsSimpleLineSymbolLayer,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QObject

from ...errors import RosSurfaceError
from ...volumes.outlines import NamedLine, outlines_of
from ...volumes.settings import VolumeSettings
from ..display.display import Display
from ..planning.area_layers import feature_of
from ..planning.styles import label_settings
from ..translation import tr
from ..worker import LatestWorker

_RANK, _INK = 58, "#17293a"
# The label, the colour, the width in millimetres and the dashes of each kind of line.
_STYLES = {
    "shore": (tr("Shore"), "#1c5fa8", 0.5, "solid"),
    "dam": (tr("Dam or open shore"), _INK, 1.2, "solid"),
    "area": (tr("Area"), "#7b2d8e", 0.5, "solid"),
    "design": (tr("Design"), "#0b6b32", 0.4, "solid"),
    "centre": (tr("Centre line"), _INK, 0.3, "dash dot"),
}


class OutlineLayer(QObject):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self.id = ""
        self._display = display
        self._settings, self._open_shore = VolumeSettings(), ""
        self._asked: tuple[Any, ...] | None = None
        self._reader = LatestWorker("outlines", self)
        self._reader.done.connect(self._draw)
        display.painted.connect(self._read)
        display.layers_changed.connect(self._forget)

    def follow(self, settings: VolumeSettings, open_shore: str | None) -> None:
        self._settings, self._open_shore = settings, open_shore or ""
        self._read()

    def close(self) -> None:
        self._display.painted.disconnect(self._read)
        self._reader.close()

    def _forget(self) -> None:
        self._asked = None

    def _read(self, *_: object) -> None:
        layers, settings = self._display.layers, self._settings
        if not (layers and layers.update.status.is_georeferenced):
            return
        update = layers.update
        wanted = settings, self._open_shore, update.crs_wkt, update.status.water_level_m
        has_shapes = settings.shore or settings.area or settings.design or self._open_shore
        if wanted != self._asked and (has_shapes or self._asked):
            self._asked = wanted
            self._reader.ask(partial(_readable, *wanted))

    def _draw(self, lines: list[NamedLine] | None, _: str) -> None:
        group, layers = self._display.group, self._display.layers
        group.remove([self.id])
        if not (lines and layers and self._asked) or group.is_loading:
            return
        layer = QgsVectorLayer(
            "MultiLineString?field=kind:string&field=name:string", tr("Outlines"), "memory"
        )
        with QgsProject.blockDirtying(QgsProject.instance()):
            layer.setCrs(layers.crs)
            layer.dataProvider().addFeatures([feature_of(*each) for each in lines])
            layer.setReadOnly(True)
            kinds = {each.kind for each in lines}
            categories = [_category(kind) for kind in _STYLES if kind in kinds]
            layer.setRenderer(QgsCategorizedSymbolRenderer("kind", categories))
            labels = label_settings("name", Qgis.LabelPlacement.Line)
            layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
            layer.setLabelsEnabled(True)
        self.id = group.add_to_map(layer, _RANK)


def _readable(*wanted: Any) -> list[NamedLine]:
    """Measuring says what is wrong with the rest."""
    lines: list[NamedLine] = []
    with suppress(RosSurfaceError):
        lines.extend(outlines_of(*wanted))
    return lines


def _category(kind: str) -> Any:
    label, colour, width_mm, dashes = _STYLES[kind]
    symbol = QgsLineSymbol.createSimple({"color": "white", "width": str(width_mm + 0.4)})
    line = {"color": colour, "width": str(width_mm), "line_style": dashes}
    symbol.appendSymbolLayer(QgsSimpleLineSymbolLayer.create(line))
    return QgsRendererCategory(kind, symbol, label)
