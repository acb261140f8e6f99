import re
from pathlib import Path

import numpy as np
import pytest
import rasterio

import rossurface
from support.files import write_bag, write_tlog
from support.voyage import Voyage

ROOT = Path(__file__).parents[1]


@pytest.fixture
def files(tmp_path, monkeypatch):
    voyage = Voyage(lever=(0, 0, 0))
    monkeypatch.chdir(tmp_path)
    write_bag(tmp_path / "sonar.bag", voyage.pings())
    write_tlog(tmp_path / "flight.tlog", voyage.telemetry())
    return "sonar.bag", "flight.tlog"


def test_the_manuals_examples_run_and_the_grid_is_the_geotiffs(files, capsys):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    )
    names = {}
    exec("\n".join(examples), names)
    printed, grid = capsys.readouterr().out, names["grid"]
    assert "cells of 0.5 m" in printed and "Lowest" in printed and "Add the .tlog" in printed
    assert Path("lake.laz").exists() and Path("contours.gpkg").exists()
    with rasterio.open("lake.tif") as raster:
        assert raster.transform == grid.transform and raster.crs.to_epsg() == grid.crs.to_epsg()
        assert raster.descriptions == names["result"].bands
        np.testing.assert_array_equal(raster.read(1, masked=True).filled(np.nan), grid.values)
    assert np.nanmedian(grid.values) == pytest.approx(82, abs=2)  # the voyage's plane


def test_progress_and_cancelling(files):
    shares = []
    halfway = {"progress": shares.append, "cancelled": lambda: bool(shares) and shares[-1] > 0.5}
    result = rossurface.process(*files, profile="sea-bed", **halfway)
    assert shares == sorted(shares) and 0.5 < shares[-1] < 0.7
    assert "unfinished" in result.warnings[0]


def test_a_keyword_corrects_a_recording():
    result = rossurface.process(ROOT / "tests/data/recording-format-1", cell=2)
    assert result.grid().transform.a == 2


def test_slips_are_named(files):
    with pytest.raises(rossurface.RosSurfaceError, match="did you mean cell"):
        rossurface.process(*files, cells=1)
    result = rossurface.process(*files, profile="sea-bed")
    with pytest.raises(rossurface.RosSurfaceError, match="Choose one of: elevation"):
        result.grid("height")
    again = rossurface.process(*files, profile="sea-bed", reference=result.write("a.tif")[0])
    with pytest.raises(rossurface.RosSurfaceError, match="files to read"):
        again.write("a.tif")
