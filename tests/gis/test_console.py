"""The steps are in support/console_scripts.py."""

import numpy as np
import rasterio
from rasterio.transform import Affine

from rossurface_plugin.export import write_survey
from support.files import write_bag, write_tlog
from support.voyage import Voyage


def test_a_simulation_with_a_stall_and_changes_under_way(desktop):
    assert desktop("console_scripts:simulation") == []


def test_every_look_on_the_map_and_in_3d_over_tiles_and_terrain(desktop, tmp_path, field_folder):
    voyage = Voyage()
    write_bag(tmp_path / "a.bag", voyage.pings())
    write_tlog(tmp_path / "a.tlog", voyage.telemetry())
    lower = {"cell_m": 1, "vertical": "water", "water_level_m": 99.6}
    earlier = voyage.run(voyage.telemetry() + voyage.pings(), **lower).survey()
    write_survey(earlier, tmp_path / "earlier.tif")
    grid = Affine(0.001, 0, voyage.longitude - 0.05, 0, -0.001, voyage.latitude + 0.05)
    with rasterio.open(
        tmp_path / "dem.tif", "w", "GTiff", 100, 100, 1, "EPSG:4326", grid, "int16"
    ) as dem:
        dem.write(np.full((1, 100, 100), 98, "i2"))
    chart = field_folder and str(field_folder / "charts" / "US5MA12M.000")
    desktop("console_scripts:views", chart=chart)
