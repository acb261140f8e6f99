"""Turns a scan and a pose into soundings in the grid, with their datum and their TPU."""

from ..settings import Settings
from ..water import geoid_of, tide_of
from .datum import Datum
from .georeferencer import Georeferencer
from .rtk_datum import RtkDatum
from .soundings import Consumer, Soundings
from .tide_datum import TideDatum

__all__ = ["Consumer", "Datum", "Georeferencer", "Soundings", "datum_of"]


def datum_of(settings: Settings) -> Datum:
    if settings.vertical == "rtk":
        return RtkDatum(settings, geoid_of(settings))
    return TideDatum(settings, tide) if (tide := tide_of(settings)) else Datum(settings)
