"""3D styles for vector layers."""

from typing import Any

from qgis._3d import (
    QgsLine3DSymbol,
    QgsPhongMaterialSettings,
    QgsPolygon3DSymbol,
    QgsSimpleLineMaterialSettings,
    QgsVectorLayer3DRenderer,
)
from qgis.core import Qgis
from qgis.PyQt.QtGui import QColor


def lines(colour: str, width_px: float) -> Any:
    symbol = QgsLine3DSymbol()
    symbol.setRenderAsSimpleLines(True)
    symbol.setWidth(width_px)
    return _renderer(symbol, QgsSimpleLineMaterialSettings(), colour)


def veil(colour: str, opacity: float) -> Any:
    material = QgsPhongMaterialSettings()
    material.setOpacity(opacity)
    material.setDiffuse(QColor(colour))
    material.setSpecular(QColor("black"))
    return _renderer(QgsPolygon3DSymbol(), material, colour)


def _renderer(symbol: Any, material: Any, colour: str) -> Any:
    material.setAmbient(QColor(colour))
    symbol.setMaterialSettings(material)
    symbol.setAltitudeClamping(Qgis.AltitudeClamping.Absolute)
    renderer = QgsVectorLayer3DRenderer(symbol)
    tiling = renderer.tilingSettings()
    tiling.setZoomLevelsCount(1)
    renderer.setTilingSettings(tiling)
    return renderer
