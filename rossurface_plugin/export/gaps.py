"""Gaps as GeoJSON."""

import json
from collections.abc import Sequence
from pathlib import Path

from shapely.geometry import mapping
from shapely.ops import orient

from ..errors import ExportError
from ..survey.areas import DEGREES, reprojected
from ..survey.shapes import Shape
from .files import replacing

FORMAT_VERSION = 1


def write_gaps(gaps: Sequence[Shape], crs: str, path: Path) -> None:
    if path.suffix.lower() != ".geojson":
        raise ExportError(f"The gaps are GeoJSON. Give a name that ends in .geojson, not {path}.")
    features = [
        {
            "type": "Feature",
            "properties": {"name": f"Gap {number}", "area_m2": round(gap.area, 2)},
            "geometry": mapping(orient(reprojected(gap, crs, DEGREES))),
        }
        for number, gap in enumerate(gaps, 1)
    ]
    head = {"type": "FeatureCollection", "rossurface": {"gaps_format": FORMAT_VERSION}}
    with replacing(path) as draft:
        draft.write_text(json.dumps(head | {"features": features}))
