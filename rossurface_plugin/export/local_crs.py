"""The CRSs that a client at a place is likely to ask for."""

from pyproj.aoi import AreaOfInterest
from pyproj.database import CRSInfo, query_crs_info
from pyproj.enums import PJType

_MOST = 16


def crs_choices_at(longitude: float, latitude: float, is_vertical: bool) -> dict[str, str]:
    """Returns the name of each by its code. Those that cover the least ground come first."""
    kind = PJType.VERTICAL_CRS if is_vertical else PJType.PROJECTED_CRS
    here = AreaOfInterest(longitude, latitude, longitude, latitude)
    found = query_crs_info("EPSG", kind, here, contains=True)
    found = [each for each in found if "example" not in each.name]
    # Heights count upwards in every export.
    found = [each for each in found if not (is_vertical and "depth" in each.name)]
    found.sort(key=lambda each: (_square_degrees(each), each.name))
    return {f"EPSG:{each.code}": each.name for each in found[:_MOST]}


def _square_degrees(crs: CRSInfo) -> float:
    assert crs.area_of_use
    west, south, east, north = crs.area_of_use.bounds
    return ((east - west) % 360 or 360) * (north - south)
