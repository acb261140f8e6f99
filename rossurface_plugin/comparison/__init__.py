"""Compares a surface with a simulated scene or an earlier surface, in figures and as a map."""

from ..simulator.raster import Raster
from .differences import Comparison, Errors, against_scene, against_surface
from .objects import ObjectHeight, object_heights

__all__ = [
    "Comparison",
    "Errors",
    "ObjectHeight",
    "Raster",
    "against_scene",
    "against_surface",
    "object_heights",
]
