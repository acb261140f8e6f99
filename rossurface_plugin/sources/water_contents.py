"""What a cast, or a tide gauge's file, holds."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..settings import SPECS, Settings
from ..text.lines import COMMENT, SEPARATORS, cells_of, lines_of
from ..text.times import period
from ..text.titles import names_a_position
from ..water.cast_files import Casts, read_casts
from ..water.tide_files import gauge_levels, gauge_sheet, read_tide
from ..water.tide_times import UnsettledError
from .tables.nmea import is_nmea

Facts = dict[str, Any]

_HEAD_BYTES = 2**14
_WIDEST_UNTITLED = 3  # a wider table with no titles is likelier of soundings


def water_contents(path: Path, settings: Settings) -> Facts | None:
    """None for any other text."""
    file = SPECS["tide"].read(path)
    if file.problem or _has_positions(file.data):
        return None
    with suppress(InputError):
        return _of_casts(read_casts(file))
    try:
        sheet = gauge_sheet(file)
        if len(sheet.titles) > _WIDEST_UNTITLED and not any(sheet.titles):
            return None
        facts: Facts = {"kind": "tide"}
        levels_m = gauge_levels(file.name, sheet, settings.tide_unit)[0]
        facts |= {"readings": int(np.isfinite(levels_m).sum())}
        facts |= {"level_m": [float(np.nanmin(levels_m)), float(np.nanmax(levels_m))]}
        tide = read_tide(file, settings.tide_date, settings.tide_zone, settings.tide_unit)
    except UnsettledError as question:
        return facts | {"remarks": [str(question)]}
    except InputError:
        return None
    first_s, last_s = tide.times_s[[0, -1]].tolist()
    gaps = [f"It has a gap from {period(*gap)}." for gap in tide.gaps[:10]]
    facts |= {"start_s": first_s, "duration_s": last_s - first_s, "step_s": tide.step_s}
    return facts | {"remarks": tide.remarks + gaps}


def _has_positions(data: bytes) -> bool:
    heads = [line for line in lines_of(data[:_HEAD_BYTES]) if not COMMENT.match(line)][:20]
    rows = (cells_of(line, separator) for line in heads for separator in SEPARATORS)
    return is_nmea(data) or any(map(names_a_position, rows))


def _of_casts(found: Casts) -> Facts:
    casts = [
        {
            "points": cast.points,
            "depth_m": cast.depths_m[[0, -1]].tolist(),
            "speed_m_s": [float(cast.speeds_m_s.min()), float(cast.speeds_m_s.max())],
            "time_s": None if math.isnan(cast.time_s) else cast.time_s,
        }
        for cast in found.casts
    ]
    return {"kind": "sound speed", "casts": casts, "remarks": found.remarks}
