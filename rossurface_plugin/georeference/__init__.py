"""Turns a scan and a pose into soundings in the grid, with their datum and their TPU."""

from .datum import Datum
from .datums import datum_of
from .georeferencer import Georeferencer

__all__ = ["Datum", "Georeferencer", "datum_of"]
