"""3D styles for vector layers."""

from typing import Any

from qgis._3d import (
    Qgs3DTypes,
    QgsLine3DSymbol,
    QgsPhongMaterialSettings,
    QgsPolygon3DSymbol,
    QgsSimpleLineMaterialSettings,
    QgsVectorLayer3DRenderer,
)
from qgis.core import (
    Qgis,
    QgsProperty,
    QgsPropertyCollection,
    QgsPropertyDefinition,
    QgsReadWriteContext,
)
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument


def lines(colour: str, width_px: float) -> Any:
    symbol = QgsLine3DSymbol()
    symbol.setRenderAsSimpleLines(True)
    symbol.setWidth(width_px)
    return _renderer(symbol, QgsSimpleLineMaterialSettings(), colour)


def transparent(colour: str, opacity: float) -> Any:
    material = QgsPhongMaterialSettings()
    material.setOpacity(opacity)
    material.setDiffuse(QColor(colour))
    material.setSpecular(QColor("black"))
    return _renderer(QgsPolygon3DSymbol(), material, colour)


def rock() -> Any:
    """Draws each feature unlit in its own colour. Seen from outside, the near wall is hidden."""
    symbol, material = QgsPolygon3DSymbol(), QgsPhongMaterialSettings()
    symbol.setCullingMode(Qgs3DTypes.CullingMode.Back)
    # A material's data-defined colours have no Python binding, but can be read from XML.
    document, properties = QDomDocument(), QgsPropertyCollection()
    element, defined = map(document.createElement, ("material", "data-defined-properties"))
    template = QgsPropertyDefinition.StandardPropertyTemplate.ColorNoAlpha
    properties.setProperty(0, QgsProperty.fromField("colour"))
    properties.writeXml(defined, {0: QgsPropertyDefinition("ambient", "", template)})
    element.appendChild(defined)
    material.readXml(element, QgsReadWriteContext())
    material.setDiffuse(QColor("black"))
    material.setSpecular(QColor("black"))
    return _renderer(symbol, material, "white")


def _renderer(symbol: Any, material: Any, colour: str) -> Any:
    material.setAmbient(QColor(colour))
    symbol.setMaterialSettings(material)
    symbol.setAltitudeClamping(Qgis.AltitudeClamping.Absolute)
    renderer = QgsVectorLayer3DRenderer(symbol)
    tiling = renderer.tilingSettings()
    tiling.setZoomLevelsCount(1)
    renderer.setTilingSettings(tiling)
    return renderer
