"""A poor datum shift is refused, on the way out and on the way in."""

import re
import threading
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from pyogrio.raw import write
from pyproj import CRS, Transformer, datadir
from rasterio.transform import from_origin

from rossurface_plugin.cli import main
from rossurface_plugin.navigation.datum_shift import shift_of
from support.exports import read_xyz

RUGBY = (-1.5, 52.5)
BRITISH = "--out-crs EPSG:27700"
TO_BRITISH = Transformer.from_crs(4326, 27700, always_xy=True).transform
EAST, NORTH = np.round(TO_BRITISH(*RUGBY))
SQUARE = np.mgrid[:8, :8].reshape(2, -1).T + 0.5


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    """They are a log with a plain GPS, a rover's heights, and a survey in the British grid."""
    monkeypatch.chdir(tmp_path)
    degrees = [f"{RUGBY[1] + y / 111_000},{RUGBY[0] + x / 68_000}" for x, y in SQUARE]
    Path("log.csv").write_text("lat,lon,depth (m)\n" + "".join(f"{at},5\n" for at in degrees))
    Path("rover.csv").write_text("lat,lon,z (m)\n" + "".join(f"{at},95\n" for at in degrees))
    rows = "".join(f"{EAST + x},{NORTH + y},95\n" for x, y in SQUARE)
    Path("old.csv").write_text(f"# crs: EPSG:27700\nx,y,z (m)\n{rows}")


def run(command, is_refused=False):
    done = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert bool(done.exit_code) == is_refused, done.output
    return " ".join(done.output.split())


@pytest.mark.parametrize(
    ("crs", "place", "error_m"),
    [
        ("EPSG:27700", RUGBY, 2),  # these are EPSG's own figures
        ("EPSG:26717", (-78.6, 35.8), 10),
        ("EPSG:2100", (23.7, 38), 1),  # its ellipsoid is modern, and its origin is not
        ("EPSG:2264", (-78.6, 35.8), 0),
        ("EPSG:7856", (151, -33.8), 0),
        ("EPSG:4548", (117, 39), 0),  # geocentric, with no shift in the register
        ("+proj=utm +zone=32 +ellps=intl", (8, 47), 1000),
        ("+proj=utm +zone=32 +ellps=intl +towgs84=-87,-98,-121", (8, 47), 0),
    ],
)
def test_only_an_old_datum_has_an_error(crs, place, error_m):
    assert shift_of(CRS(crs), place).error_m == error_m


def test_a_shift_must_be_as_good_as_the_positions():
    assert "OSGB36 to WGS 84 (6) is good to 2 m" in run(f"process log.csv {BRITISH} --out a.xyz")
    for flags in (f"log.csv --position-sd 0.02,0.04 {BRITISH}", "rover.csv --crs EPSG:27700"):
        said = run(f"process {flags} --out b.xyz --placed-points c.xyz", is_refused=True)
        assert re.search(r"good to 2 m.*good to 1 m.*OSTN15.*--crs-tolerance\) to 2\.", said)
    assert not list(Path().glob("[bc].*"))
    run(f"process rover.csv {BRITISH} --crs-tolerance 2 --out b.xyz")
    assert "good to 2 m" in read_xyz(Path("b.xyz"))[0]["DATUM_SHIFT"]


def test_a_file_keeps_its_own_datum_and_needs_no_shift_for_it():
    assert "as the input is" in run("process old.csv --out a.tif --placed-points a.xyz")
    tags, rows = read_xyz(Path("a.xyz"))
    assert tags["crs"] == "EPSG:27700" and "DATUM_SHIFT" not in tags
    assert np.column_stack([rows["x"] - EAST, rows["y"] - NORTH]) == pytest.approx(SQUARE, abs=5e-3)
    with rasterio.open("a.tif") as raster:
        assert raster.crs.to_epsg() == 27700
    for flags in ("old.csv --out-crs EPSG:4326", "old.csv rover.csv"):
        assert "old.csv on OSGB36" in run(f"process {flags} --out b.tif", is_refused=True)


def test_what_is_laid_over_a_survey_must_meet_it():
    run("process rover.csv --cell 2 --out now.tif")
    run(f"process old.csv --cell 2 {BRITISH} --out then.tif")
    square = np.array([shapely.box(EAST + 2, NORTH + 2, EAST + 6, NORTH + 6).wkb], object)
    write("design.gpkg", square, [], [], crs="EPSG:27700", geometry_type="Polygon")
    for command in (
        "volume now.tif --against then.tif",
        "volume now.tif --design design.gpkg --level 94",
        "check now.tif --check-points old.csv --check-crs EPSG:27700",
        "process rover.csv --reference then.tif --out a.tif",
    ):
        assert "(--crs-tolerance)" in run(command, is_refused=True)
        run(f"{command} --crs-tolerance 2")
    run("volume then.tif --design design.gpkg --level 94")


def test_an_installed_grid_is_used(tmp_path):
    """The grid is made up: it puts ETRS89 3 seconds of arc north of OSGB36."""
    grid = {"width": 40, "height": 40, "crs": "EPSG:4277", "dtype": "float32", "count": 2}
    name, transform = "uk_os_OSTN15_NTv2_OSGBtoETRS.tif", from_origin(-10, 62, 0.4, 0.4)
    with rasterio.open(tmp_path / name, "w", transform=transform, **grid) as raster:
        raster.write(np.stack([np.full((40, 40), 3.0), np.zeros((40, 40))]))
        raster.descriptions = "latitude_offset", "longitude_offset"
        raster.update_tags(TYPE="HORIZONTAL_OFFSET")
    usual = datadir.get_data_dir()

    def export():  # on a thread of its own, because PROJ remembers which grids it lacked
        datadir.append_data_dir(tmp_path)
        run(f"process rover.csv {BRITISH} --out a.tif --placed-points a.xyz")

    (thread := threading.Thread(target=export)).start()
    thread.join()
    datadir.set_data_dir(usual)
    first = RUGBY[0] + 0.5 / 68_000, RUGBY[1] + 0.5 / 111_000 - 3 / 3600
    truth = Transformer.from_crs(4277, 27700, always_xy=True).transform(*first)
    assert tuple(read_xyz(Path("a.xyz"))[1][0])[:2] == pytest.approx(truth, abs=0.005)


def test_a_raster_on_a_grid_in_feet_needs_the_unit_of_its_heights():
    grid = {"width": 10, "height": 10, "transform": from_origin(2_100_000, 750_000, 3, 3)}
    with rasterio.open("a.tif", "w", count=1, dtype="float32", crs="EPSG:2264", **grid) as raster:
        raster.write(np.full((1, 10, 10), 3, "f4"))
    assert "(--raster-unit)" in run("volume a.tif --level 0", is_refused=True)
    assert " 100" in run("volume a.tif --level 0 --raster-unit us-ft")  # 2,700 ft³ are 100 yd³
