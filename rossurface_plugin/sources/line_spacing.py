"""The spacing of a single beam's track in files, which can be measured before they are played."""

from collections.abc import Iterable

import numpy as np

from ..events import LineSpacing, Position
from ..surface.spacing import spacing_of
from .logs import Log
from .tables import Table
from .tables.track import local_metres


def line_spacing(tables: Iterable[Table], logs: Iterable[Log]) -> LineSpacing | None:
    parts = [np.column_stack([t.soundings.longitudes, t.soundings.latitudes]) for t in tables]
    places = [each.place for log in logs for each in log if isinstance(each, Position)]
    parts.append(np.reshape([(each.longitude, each.latitude) for each in places], (-1, 2)))
    degrees = np.concatenate(parts)
    return LineSpacing(0.0, *spacing_of(local_metres(*degrees.T))) if len(degrees) else None
