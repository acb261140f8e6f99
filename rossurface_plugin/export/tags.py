"""What every export says about itself."""

import json

from ..engine import Survey


def tags_of(survey: Survey) -> dict[str, str]:
    authority = survey.crs.to_authority() if not survey.settings.is_relative else None
    tags = {
        "CRS": ":".join(authority) if authority else survey.crs.to_wkt(),
        "VERTICAL_REFERENCE": survey.vertical_reference,
        "SETTINGS": json.dumps(survey.settings.for_the_record()),
    }
    if survey.settings.is_relative:
        tags["GEOREFERENCED"] = "by a pin" if survey.is_georeferenced else "no"
    if survey.water_level_m is not None:
        tags["WATER_LEVEL_M"] = f"{survey.water_level_m:.3f}"
    return tags
