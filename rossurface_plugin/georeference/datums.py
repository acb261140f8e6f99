"""Which datum the settings ask for."""

from ..settings import Settings
from ..water import geoid_of, tide_of
from .datum import Datum
from .rtk_datum import RtkDatum
from .tide_datum import TideDatum


def datum_of(settings: Settings) -> Datum:
    if settings.vertical == "rtk":
        return RtkDatum(settings, geoid_of(settings))
    return TideDatum(settings, tide) if (tide := tide_of(settings)) else Datum(settings)
