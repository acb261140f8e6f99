"""What any file holds, for `info`: a survey's input, an area file, a tide or a cast."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..settings import SPECS, Settings
from ..survey.area_files import SUFFIXES, read_areas
from ..text.encoding import decoded
from ..text.table import COMMENT, SEPARATORS, cells_of, lines_of
from ..text.times import period
from ..text.titles import names_a_position
from ..water.cast_files import Casts, read_casts
from ..water.tide_files import gauge_levels, gauge_table, read_tide
from ..water.tide_times import AmbiguousTideError
from .readers import TEXT_TABLE, Facts, format_of, reading
from .readers.rosbag import distinct

_HEAD_BYTES = 2**14
_WIDEST_UNTITLED = 3  # a wider table with no titles is more likely to hold soundings


def contents(path: Path, settings: Settings) -> Facts:
    """Each key is there only if it applies."""
    if path.suffix.lower() in SUFFIXES:
        return _area_facts(path)
    path = distinct([path])[0]
    file_format = format_of(path)
    with reading(path):
        if file_format is TEXT_TABLE and (facts := _tide_or_cast_facts(path, settings)):
            return facts
        return {"kind": file_format.name} | file_format.reader.describe(path, settings)


def _area_facts(path: Path) -> Facts:
    areas = read_areas(path)
    each = [{"name": area.name, "area_m2": area.area_m2, "fence": area.is_fence} for area in areas]
    repairs = [area.repair for area in areas if area.repair]
    return {"kind": "area file", "areas": each, "remarks": repairs}


def _tide_or_cast_facts(path: Path, settings: Settings) -> Facts | None:
    file = SPECS["tide"].read(path)
    if file.problem or _has_positions(file.data):
        return None
    with suppress(InputError):
        return _cast_facts(read_casts(file))
    try:
        table = gauge_table(file)
        if table.width > _WIDEST_UNTITLED and not table.has_header:
            return None
        facts: Facts = {"kind": "tide"}
        levels_m = gauge_levels(file.name, table, settings.tide_unit)[0]
        facts["readings"] = int(np.isfinite(levels_m).sum())
        facts["level_m"] = [float(np.nanmin(levels_m)), float(np.nanmax(levels_m))]
        tide = read_tide(file, settings.tide_date, settings.tide_zone, settings.tide_unit)
    except AmbiguousTideError as question:
        return facts | {"remarks": [str(question)]}
    except InputError:
        return None
    first_s, last_s = tide.times_s[[0, -1]].tolist()
    gaps = [f"It has a gap from {period(*gap)}." for gap in tide.gaps[:10]]
    facts |= {"start_s": first_s, "duration_s": last_s - first_s, "step_s": tide.step_s}
    return facts | {"remarks": tide.remarks + gaps}


def _has_positions(data: bytes) -> bool:
    lines = [line for line in lines_of(decoded(data[:_HEAD_BYTES])) if not COMMENT.match(line)][:20]
    return any(names_a_position(cells_of(line, each)) for line in lines for each in SEPARATORS)


def _cast_facts(found: Casts) -> Facts:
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
