"""A route is not planned over an area or a DEM that may be misplaced, or in another unit."""

import numpy as np
import pytest
import rasterio
import shapely
from pyogrio.raw import write
from pyproj import Transformer
from rasterio.transform import from_origin

from rossurface_plugin.errors import DatumShiftError, InputError, UnsafeRouteError
from rossurface_plugin.survey.area_files import read_areas
from rossurface_plugin.survey.planning.planner import plan_survey
from rossurface_plugin.survey.settings import PlanSettings

RALEIGH = (-78.6, 35.8)
SETTINGS = {"spacing_m": 30, "direction_deg": 0}


def square(path, crs):
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(*RALEIGH)
    shapes = np.array([shapely.box(x, y, x + 300, y + 300).wkb], object)
    write(path, shapes, [], [], crs=f"EPSG:{crs}", geometry_type="Polygon")
    return read_areas(path), x, y


def test_an_area_on_an_old_datum_needs_a_tolerance(tmp_path):
    areas, *_ = square(tmp_path / "a.gpkg", 32019)  # NAD27, which EPSG rates at 10 m with no grid
    with pytest.raises(DatumShiftError, match=r"NAD27.*good to 10 m.*us_noaa_conus.*to 10\."):
        plan_survey(areas, PlanSettings(**SETTINGS))
    assert plan_survey(areas, PlanSettings(**SETTINGS, crs_tolerance_m=10)).mission


def test_depths_on_a_grid_in_feet_need_their_unit(tmp_path):
    areas, x, y = square(tmp_path / "a.gpkg", 2264)
    grid = {"width": 50, "height": 50, "transform": from_origin(x - 100, y + 400, 10, 10)}
    with rasterio.open(
        bed := tmp_path / "bed.tif", "w", count=1, dtype="float32", crs="EPSG:2264", **grid
    ) as raster:
        raster.write(np.full((1, 50, 50), -2.0, "f4"))
    with pytest.raises(InputError, match="--raster-unit"):
        plan_survey(areas, PlanSettings(**SETTINGS, depths=bed))
    assert plan_survey(areas, PlanSettings(**SETTINGS, depths=bed, raster_unit="m")).mission
    with pytest.raises((UnsafeRouteError, InputError), match=r"(?i)shallow|least"):  # 2 ft of water
        plan_survey(areas, PlanSettings(**SETTINGS, depths=bed, raster_unit="us-ft"))
