"""A patch of the mesh as a solid, coloured mesh layer."""

from typing import Any

import numpy as np
from qgis.core import (
    QgsApplication,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsMeshLayer,
    QgsProject,
    QgsReadWriteContext,
)
from qgis.PyQt.QtXml import QDomDocument

from ...disk import scratch_folder
from ...export.ply import ply_bytes
from ...kernel import Floats, Heights, Integers
from ...render.legend import Legend
from ...render.mesh import Mesh
from .. import own_folder
from ..painting.colours import UNKNOWN, paler, ramp_of, shader

_COLOURS = 1  # the dataset group; the heights are 0


def coloured(mesh: Mesh, values: Heights, legend: Legend | None) -> tuple[Floats, Integers]:
    """Returns vertices, each with its position in the ramp of `layer_of`, and triangles.

    That ramp holds the legend's colours, then paler ones for filled cells, then a grey.
    """
    low, high = legend.limits if legend else (0, 1)
    steps = len(ramp_of(legend)) if legend else 1
    shares = np.round(np.clip((values - low) / (high - low), 0, 1), 2)
    kinds = np.where(np.isnan(shares)[mesh.triangles].any(axis=1), 2, mesh.is_filled)
    # A vertex between two kinds of triangle becomes two, or the colours would run together.
    named, triangles = np.unique((3 * mesh.triangles + kinds[:, None]).ravel(), return_inverse=True)
    vertex, kind = np.divmod(named, 3)
    places = steps * kind + np.where(kind == 2, 0, (steps - 1) * shares[vertex])
    return np.column_stack([mesh.vertices[vertex], places]), triangles.reshape(-1, 3)


def layer_of(vertices: Floats, triangles: Integers, legend: Legend | None, crs: Any) -> Any:
    # MDAL reads a file seven times faster than its memory provider's text, and not from /vsimem.
    # For a layer from the system's temporary folder, QGIS would warn of lost data on quitting.
    with scratch_folder(own_folder()) as folder:
        path = folder / "patch.ply"
        path.write_bytes(ply_bytes(vertices, triangles, "colour"))
        options = QgsMeshLayer.LayerOptions()
        options.loadDefaultStyle, options.skipCrsValidation = False, True
        layer = QgsMeshLayer(str(path), "Patch", "mdal", options)
        layer.setCrs(crs)
        # With the transform that the view will ask for, or the GUI's thread would do it again.
        layer.updateTriangularMesh(
            QgsCoordinateTransform(crs, crs, QgsCoordinateTransformContext())
        )
    colours = ramp_of(legend) if legend else [UNKNOWN]
    colours += [*map(paler, colours), UNKNOWN]
    style = layer.rendererSettings()
    scalar = style.scalarSettings(_COLOURS)
    scalar.setClassificationMinimumMaximum(0, len(colours) - 1)
    scalar.setColorRampShader(shader(colours, 0, len(colours) - 1))
    style.setScalarSettings(_COLOURS, scalar)
    style.setActiveScalarDatasetGroup(_COLOURS)
    layer.setRendererSettings(style)
    return layer


def renderer(layer: Any, exaggeration: float) -> Any:
    """The renderer has no Python binding, nor its symbol in 3.40, but both can be read from XML."""
    document, context = QDomDocument(), QgsReadWriteContext()
    element, symbol, style = map(
        document.createElement, ("renderer-3d", "symbol", "advanced-settings")
    )
    element.setAttribute("layer", layer.id())
    element.appendChild(symbol).appendChild(style)
    for name, value in {
        "renderer-3d-enabled": 1,
        "smoothed-triangle": 1,
        "texture-type": 2,  # the layer's own colours
        "vertical-group-index": 0,
        "vertical-scale": exaggeration,
        "wireframe-line-width": 1,
    }.items():
        style.setAttribute(name, str(value))
    kind = QgsApplication.renderer3DRegistry().rendererMetadata("mesh")
    made = kind.createRenderer(element, context)
    made.resolveReferences(QgsProject.instance())
    return made
