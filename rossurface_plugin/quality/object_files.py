"""Writes the objects as GeoJSON points or as a table."""

import csv
import json
from pathlib import Path
from typing import Any

from ..errors import ExportError
from ..export.files import replacing
from ..survey.areas import DEGREES, transformer
from .findings import Findings

FORMAT_VERSION = 2
FIELDS = (
    *("number", "least_depth_m", "top_m", "height_m", "length_m", "width_m", "bearing_deg"),
    *("soundings", "echo_above_m", "x", "y", "latitude", "longitude", "status", "reason"),
)


def object_rows(findings: Findings) -> list[dict[str, Any]]:
    inputs, rows = findings.inputs, []
    crs = None if inputs.crs.is_engineering else inputs.crs.to_wkt()
    for number, each in enumerate(findings.search.objects, 1):
        place = transformer(crs, DEGREES).transform(each.x, each.y) if crs else (None, None)
        stray_m = None if each.stray_m is None else each.stray_m - each.top_m
        values = (
            *(number, each.least_depth_m(inputs.water_level_m), each.top_m, each.height_m),
            *(each.length_m, each.width_m, round(each.bearing_deg) % 180, each.soundings, stray_m),
            *(each.x, each.y, *place[::-1]),
            *(("unconfirmed", each.reason.value) if each.reason else ("confirmed", None)),
        )
        rows.append(
            {
                name: round(value, 7 if name.endswith("itude") else 2)
                if isinstance(value, float)
                else value
                for name, value in zip(FIELDS, values, strict=True)
            }
        )
    return rows


def check_objects_format(path: Path) -> None:
    if path.suffix.lower() not in (".geojson", ".csv"):
        raise ExportError(f"Cannot write {path}. The objects' file must end in .geojson or .csv.")


def write_objects(findings: Findings, path: Path) -> None:
    check_objects_format(path)
    inputs, rows = findings.inputs, object_rows(findings)
    metadata: dict[str, Any] = {"crs": inputs.crs.to_string(), "heights": inputs.vertical_reference}
    metadata["objects_format"] = FORMAT_VERSION
    is_table = path.suffix.lower() == ".csv"
    if inputs.crs.is_engineering and not is_table:
        raise ExportError("The surface is not georeferenced. Set a pin, or write a .csv file.")
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if is_table:
            table = csv.DictWriter(file, [*FIELDS, *metadata])
            table.writeheader()
            table.writerows(row | metadata for row in rows)
            return
        points = [{"type": "Point", "coordinates": [r["longitude"], r["latitude"]]} for r in rows]
        features = [
            {"type": "Feature", "properties": row, "geometry": point}
            for row, point in zip(rows, points, strict=True)
        ]
        json.dump({"type": "FeatureCollection", "rossurface": metadata, "features": features}, file)
