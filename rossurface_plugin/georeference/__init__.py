"""Turns a scan and a pose into soundings in the grid, with their datum and their TPU."""

from .datum import Datum
from .datums import datum_of
from .georeferencer import Georeferencer
from .soundings import Consumer, Soundings

__all__ = ["Consumer", "Datum", "Georeferencer", "Soundings", "datum_of"]
