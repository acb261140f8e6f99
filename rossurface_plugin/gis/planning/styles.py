"""Styles of the plan's layers, which must be readable over charts, photographs and surfaces."""

from typing import Any

from qgis.core import (
    Qgis,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsRuleBasedRenderer,
    QgsSimpleLineSymbolLayer,
    QgsTextFormat,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...survey.planning.route import Purpose
from ..translation import tr

UNSAFE = "unsafe"
_INK, _YELLOW = "#1d2228", "#ffd60a"
_Place = Qgis.MarkerLinePlacement


def route(layer: Any) -> None:
    transit = QgsLineSymbol.createSimple({"color": "white", "width": "0.6"})
    transit.appendSymbolLayer(
        QgsSimpleLineSymbolLayer.create({"color": _INK, "width": "0.3", "line_style": "dash"})
    )
    start = QgsLineSymbol([_marks(_Place.FirstVertex, "circle", "#2fbf4f", 3.6)])
    _set_rules(
        layer,
        (tr("Transit"), f"purpose = '{Purpose.TRANSIT.value}'", transit),
        (
            tr("Survey line"),
            f"purpose in ('{Purpose.LINE.value}', '{Purpose.EDGE.value}')",
            _run(_YELLOW),
        ),
        (tr("Cross-line"), f"purpose = '{Purpose.CROSS.value}'", _run("#7fe3ff")),
        (tr("Infill"), f"purpose = '{Purpose.INFILL.value}'", _run("#ff9f1c")),
        (tr("Check this leg"), f"purpose = '{UNSAFE}'", _run("#ff1f1f", 1.2)),
        (tr("Start"), "step = 1", start),
    )


def mission(layer: Any) -> None:
    """The band is broad, so that the planned route is visible on top of it."""
    style = {"color": "110,60,220,80", "width": "1.6", "joinstyle": "round", "capstyle": "round"}
    symbol = QgsLineSymbol.createSimple(style)
    symbol.appendSymbolLayer(_marks(_Place.Vertex, "circle", "white", 1.6))
    layer.renderer().setSymbol(symbol)


def gaps(layer: Any) -> None:
    """Gaps have no outline, because it would show the squares that they are stored in."""
    style = {"color": "255,0,140,70", "outline_style": "no"}
    layer.renderer().setSymbol(QgsFillSymbol.createSimple(style))


def coverage(layer: Any) -> None:
    def outline(colour: str) -> Any:
        style = {"style": "no", "outline_color": colour, "outline_width": "0.9"}
        return QgsFillSymbol.createSimple(style)

    _set_rules(
        layer,
        (tr("Complete, with no gap"), "complete", outline("#14a03c")),
        (tr("Still to survey"), "not complete", outline("#f07f00")),
    )
    labels = label_settings("label", Qgis.LabelPlacement.OverPoint, is_bold=True)
    labels.geometryGenerator = "make_point(x(centroid(bounds($geometry))), y_max($geometry))"
    labels.geometryGeneratorEnabled, labels.geometryGeneratorType = True, Qgis.GeometryType.Point
    labels.pointSettings().setQuadrant(Qgis.LabelQuadrantPosition.Above)  # clear of the surface
    labels.yOffset = -1.5
    labels.multilineAlign = Qgis.LabelMultiLineAlignment.Center
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)


def label_settings(field: str, placement: Any, is_bold: bool = False) -> Any:
    text, labels = QgsTextFormat(), QgsPalLayerSettings()
    text.buffer().setEnabled(True)
    text.setColor(QColor(_INK))
    text.setForcedBold(is_bold)
    labels.setFormat(text)
    labels.fieldName, labels.placement = field, placement
    return labels


def _run(colour: str, width_mm: float = 0.3) -> Any:
    symbol = QgsLineSymbol.createSimple({"color": _INK, "width": str(width_mm + 0.25)})
    core = QgsSimpleLineSymbolLayer.create({"color": colour, "width": str(width_mm)})
    symbol.appendSymbolLayer(core)
    symbol.appendSymbolLayer(_marks(_Place.CentralPoint, "filled_arrowhead", colour, 3.2))
    return symbol


def _marks(where: Any, shape: str, colour: str, size_mm: float) -> Any:
    marks = QgsMarkerLineSymbolLayer()
    marks.setPlacements(where)
    style = {"name": shape, "color": colour, "outline_color": _INK, "size": str(size_mm)}
    marks.setSubSymbol(QgsMarkerSymbol.createSimple(style))
    return marks


def _set_rules(layer: Any, *rules: tuple[str, str, Any]) -> None:
    root = QgsRuleBasedRenderer.Rule(None)
    for label, condition, symbol in rules:
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, condition, label))
    layer.setRenderer(QgsRuleBasedRenderer(root))
