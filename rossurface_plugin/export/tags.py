"""The metadata that every export carries."""

import json
from collections.abc import Mapping

from ..engine import Survey
from ..units import HEIGHT_UNIT
from .ownership import ONLY_COPY_TAG
from .projection import Projection


def tags_of(survey: Survey, projection: Projection) -> dict[str, str]:
    crs, is_local = projection.crs, survey.settings.is_relative and projection.is_identity
    authority = None if is_local else crs.to_authority()
    heights, datum = projection.heights, survey.vertical_reference
    if heights.shift_m:
        datum = f"metres in the site's datum: {heights.shift_m:+.3f} m added to heights in {datum}"
    tags = {
        "CRS": ":".join(authority) if authority else crs.to_wkt(),
        "VERTICAL_REFERENCE": heights.unit.datum_text(datum),
        HEIGHT_UNIT: heights.unit.key,
    }
    if heights.crs:
        code = heights.crs.to_json_dict().get("id")
        tags["VERTICAL_CRS"] = f"{code['authority']}:{code['code']}" if code else heights.crs.name
    if survey.is_unrecorded:
        tags[ONLY_COPY_TAG] = "this survey is in no recording, and cannot be built again"
    tags["SETTINGS"] = json.dumps(survey.settings.for_the_record())
    if survey.shells is None:
        tags["FILL_CELLS"] = str(survey.settings.fill_cells)
    if not projection.is_identity:
        tags["REPROJECTED_FROM"] = survey.crs.name
        tags["TRANSFORMATION"] = projection.description
    if projection.shifts:
        tags["DATUM_SHIFT"] = " ".join(each.remark for each in projection.shifts)
    if survey.settings.is_relative:
        tags["GEOREFERENCED"] = "by a pin" if survey.is_georeferenced else "no"
    if survey.water_level_m is not None:
        tags["WATER_LEVEL_M"] = f"{survey.water_level_m + heights.shift_m:.3f}"
    if survey.ground_origin:
        tags["GROUND"] = f"by {survey.ground_origin.text}"
    if survey.left_out:
        tags["THINNED"] = f"{survey.left_out} messages left out"
    return tags


def as_comments(tags: Mapping[str, str]) -> list[str]:
    """Returns one line of ASCII for each tag."""
    # QGIS looks for a mesh's CRS under the name in lower case.
    return [f"{'crs' if name == 'CRS' else name}: {_ascii(text)}" for name, text in tags.items()]


def _ascii(text: str) -> str:
    return "".join(each if " " <= each <= "~" else json.dumps(each)[1:-1] for each in text)
