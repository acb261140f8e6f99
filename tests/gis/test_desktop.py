"""The plugin in the real QGIS desktop, under Xvfb. The steps are in support/desktop_scripts.py."""

import laspy
import rasterio

from rossurface_plugin.settings.setups import read_setup
from support.exports import read_xyz
from support.files import write_bag, write_tlog
from support.scene import check_against_the_scene
from support.voyage import Voyage


def test_the_raster_and_the_mesh_grow_and_the_export_is_true(desktop, tmp_path):
    assert desktop("desktop_scripts:survey") == []
    check_against_the_scene(tmp_path / "under-way.tif", least_cells=2000)
    check_against_the_scene(tmp_path / "stopped.tif", least_cells=8000)
    with rasterio.open(tmp_path / "stopped.tif") as raster:
        soundings = raster.read(2, masked=True).sum()
        assert "THINNED" not in raster.tags()
    with rasterio.open(tmp_path / "under-way.tif") as raster:
        assert "THINNED" not in raster.tags()
    assert len(laspy.read(tmp_path / "under-way.laz")) <= soundings


def test_meddling_unloading_and_quitting_mid_survey_lose_nothing(desktop):
    rescued = desktop("desktop_scripts:upheaval", exit_status=0)
    assert len(rescued) == 2
    for path in rescued:
        check_against_the_scene(path, least_cells=500)


def test_mistakes_and_files_in_the_dock(desktop, tmp_path):
    voyage = Voyage()
    write_bag(tmp_path / "a.bag", voyage.pings())
    (tmp_path / "logs").mkdir()
    write_tlog(tmp_path / "logs" / "a.tlog", voyage.telemetry())
    assert [path.name for path in desktop("desktop_scripts:mistakes_and_files")] == ["Ada.toml"]
    assert read_setup(tmp_path / "boat.toml")["lever_frd"] == (0.5, 0, 0)
    with rasterio.open(tmp_path / "files.tif") as raster:
        assert raster.read(2, masked=True).sum() == 3050
    assert len(read_xyz(tmp_path / "points.xyz")[1]) == 3050
