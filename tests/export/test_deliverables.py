"""DXF, shapefiles, KMZ, BAG and CSV, each read back by a library that did not write it."""

import csv
import io
import shutil
import subprocess
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import laspy
import numpy as np
import pytest
import rasterio
import shapefile
import shapely
from click.testing import CliRunner
from matplotlib.image import imread
from pyproj import CRS, Transformer
from scipy.spatial.distance import pdist

import rossurface
from benchmarks.basins import LEVEL, MIDDLE, survey_of
from rossurface_plugin.cli import main
from rossurface_plugin.errors import ExportError, OverwriteError
from rossurface_plugin.export import check_target, export_survey
from rossurface_plugin.export.clouds import writing_cloud
from rossurface_plugin.export.geopackage import check_no_layer_is_lost
from rossurface_plugin.export.ownership import FileOrigin, origin_of
from rossurface_plugin.export.projection import Projection
from rossurface_plugin.export.vector_files import write_layer
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.export import ExportSettings
from rossurface_plugin.simulator.raster import Raster
from rossurface_plugin.sources.readers.las import PointCloud
from support.exports import read_contours
from support.files import write_bag, write_tlog
from support.hollows import two_storeys
from support.voyage import Voyage

FEET, FT = "+proj=tmerc +lat_0=45 +lon_0=12 +datum=WGS84 +units=ft", 0.3048
DATA = Path(__file__).parents[1] / "data"
SUFFIXES = (".dxf", ".shp", ".kmz", ".bag", ".csv", ".gpkg")


def bed(x, y):
    return 55 + 0.1 * x - 0.05 * y


@pytest.fixture(scope="module")
def survey():
    """40 × 30 cells of 1 m, with one hole, which is filled."""
    x, y = np.mgrid[-20:20, -15:15].reshape(2, -1) + 0.5
    return survey_of(np.column_stack([x, y, bed(x, y)])[(x != 2.5) | (y != 0.5)], fill_m=2)


def export(survey, path, **choices):
    return export_survey(survey, [path], ExportSettings(**({"scale": 250} | choices)))


@cache
def to_the_beds_grid(crs):
    return Transformer.from_crs(crs, 32632, always_xy=True).transform


def bed_under(crs, x, y):
    x, y = to_the_beds_grid(crs)(x, y)
    return bed(x - MIDDLE[0], y - MIDDLE[1])


def test_no_label_of_a_contour_covers_another(tmp_path, survey):
    export(survey, tmp_path / "a.dxf", contours="plain", contour_interval=0.05, scale=1000)
    shapes, fields = read_contours(tmp_path / "a.dxf", "entities")
    places = shapely.get_coordinates(shapes[fields["Layer"] == "CONTOUR_LABELS"])
    assert len(places) > 10
    assert pdist(places).min() > 2  # the height of their text


def test_gdal_reads_the_drawing_in_feet(tmp_path, survey):
    export(survey, tmp_path / "a.dxf", out_crs=FEET, contours="plain", contour_interval=1)
    shapes, fields = read_contours(tmp_path / "a.dxf", "entities")
    assert set(fields["Layer"]) == {
        *("CONTOURS", "CONTOURS_INDEX", "CONTOUR_LABELS", "SOUNDINGS", "SOUNDING_LABELS", "NOTES")
    }
    x, y, z = shapely.get_coordinates(shapes[fields["Layer"] != "NOTES"], include_z=True).T
    assert z * FT == pytest.approx(bed_under(FEET, x, y), abs=0.002)
    for layer, within in (("CONTOUR_LABELS", 0.001), ("SOUNDING_LABELS", 0.1)):
        labels = fields["Layer"] == layer
        short = LEVEL / FT - shapely.get_z(shapes[labels]) - fields["Text"][labels].astype(float)
        assert -0.001 < short.min() <= short.max() < within
    assert "Depths in feet." in fields["Text"]
    assert "$INSUNITS\n 70\n2\n" in (tmp_path / "a.dxf").read_text("cp1252")
    with pytest.raises(ExportError, match="needs a projected CRS"):
        export(survey, tmp_path / "a.dxf", out_crs="EPSG:4326")


def test_pyshp_reads_the_shapefiles(tmp_path, survey):
    paths = export(survey, tmp_path / "Lago è.shp", out_crs=FEET, contour_interval=2).paths
    assert [each.stem for each in paths] == ["Lago è", "Lago è-soundings", "Lago è-depth-areas"]
    crs = CRS(paths[0].with_suffix(".prj").read_text())
    with shapefile.Reader(paths[0]) as lines:
        assert {each["depth"] for each in lines.records()} >= set(range(26, 41, 2))
        for each in lines:
            deeper_m = np.array(each.shape.z) * FT - bed_under(crs, *np.array(each.shape.points).T)
            assert -0.08 < deeper_m.min() <= deeper_m.max() < 0.2
            assert deeper_m.mean() > 0
            assert each.record["depth"] == pytest.approx(LEVEL / FT - each.shape.z[0], abs=0.001)
    with shapefile.Reader(paths[1]) as points:
        for each in points:
            assert each.shape.z[0] * FT == pytest.approx(
                bed_under(crs, *each.shape.points[0]), 1e-4
            )
    with shapefile.Reader(paths[2]) as areas:
        area_ft2 = sum(shapely.geometry.shape(each).area for each in areas.shapes())
        assert area_ft2 * FT**2 == pytest.approx(40 * 30, rel=0.005)
    about = ElementTree.parse(f"{paths[0]}.xml").findtext("dataIdInfo/idAbs")
    assert "HEIGHT_UNIT: ft\n" in about


def test_libkml_reads_the_kmz_and_its_picture_lies_on_the_survey(tmp_path, survey):
    (path,) = export(survey, tmp_path / "a & <b>.kmz", out_crs=FEET, contours="plain").paths
    lines, fields = read_contours(path, "Contours")
    for line, name in zip(lines, fields["Name"], strict=True):
        truth = (LEVEL - bed_under(4326, *shapely.get_coordinates(line).T)) / FT
        assert truth == pytest.approx(float(name.removesuffix(" ft")), abs=0.002)
    points, fields = read_contours(path, "Soundings")
    truth = (LEVEL - bed_under(4326, *shapely.get_coordinates(points).T)) / FT
    assert truth - fields["Name"].astype(float) == pytest.approx(0.05, abs=0.052)
    with zipfile.ZipFile(path) as archive:
        box = ElementTree.fromstring(archive.read("doc.kml")).find(".//{*}LatLonBox")
        picture = imread(io.BytesIO(archive.read("surface.png")))[::4, ::4]
    north, south, east, west = (float(each.text) for each in box)
    rows, columns = np.nonzero(picture[..., 3])
    longitudes = west + (east - west) * columns / picture.shape[1]
    latitudes = north + (south - north) * rows / picture.shape[0]
    x, y = Transformer.from_crs(4326, 32632, always_xy=True).transform(longitudes, latitudes)
    corners = np.array([(x.min(), y.min()), (x.max(), y.max())]) - MIDDLE
    assert corners.ravel() == pytest.approx([-20, -15, 20, 15], abs=1)
    reds, heights = picture[rows, columns, 0], bed_under(4326, longitudes, latitudes)
    assert reds[heights > 57].min() > reds[heights < 53].max()


def test_a_csv_is_a_plain_table(tmp_path, survey):
    export(survey, tmp_path / "a.csv", out_crs=FEET)
    with (tmp_path / "a.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["x", "y", "z_ft", "count", "filled", "depth_ft"]
    x, y, z, _, filled, depth = np.array([list(row.values()) for row in rows], float).T
    assert (len(z), filled.sum()) == (1200, 1)
    assert z * FT == pytest.approx(bed_under(FEET, x, y), abs=0.001)
    assert depth == pytest.approx(LEVEL / FT - z, abs=0.002)
    assert "1,199 points used" in rossurface.process(tmp_path / "a.csv", spikes="off").summary


@pytest.mark.parametrize(("given", "stored"), [((-35.25, 4), (16475, 20400)), ((7, 900), (7, 900))])
def test_a_laz_holds_decibels_and_counts_as_its_intensity(tmp_path, given, stored):
    rows = np.column_stack([MIDDLE + np.eye(2), (1, 2), given])
    projection = Projection(CRS(32632), None, MIDDLE)
    with writing_cloud(tmp_path / "a.laz", ["intensity"], projection, {"A": ""}) as write:
        write(rows)
    assert tuple(laspy.read(tmp_path / "a.laz").intensity) == stored
    read = next(PointCloud(tmp_path / "a.laz", Settings()).chunks())
    assert tuple(read.intensities) == given


def hdf5_values(path, name, dtype):
    dump = ["h5dump", "-d", f"/BAG_root/{name}", "-b", "NATIVE", "-o", path.with_name(name), path]
    subprocess.run(dump, check=True, capture_output=True, timeout=60)
    return np.fromfile(path.with_name(name), dtype)


@pytest.mark.skipif(not shutil.which("h5dump"), reason="no HDF5 tools")
def test_hdf5_reads_the_bag_and_a_ros_bag_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    voyage = Voyage()
    write_bag(tmp_path / "a.bag", voyage.pings())
    write_tlog(tmp_path / "a.tlog", voyage.telemetry())
    shutil.copy("a.bag", "other.bag")
    process = "process a.bag a.tlog --profile sea-bed --cell 1 --water-level 2 --overwrite"
    for name, cause in (("a.bag", "files to read"), ("other.bag", "is a ROS bag")):
        assert cause in CliRunner().invoke(main, f"{process} --out {name}").stderr
    assert (tmp_path / "a.bag").read_bytes() == (tmp_path / "other.bag").read_bytes()

    outs = "--out grid.bag --out a.tif --vertical-crs EPSG:5703 --units ft"
    assert "in metres" in CliRunner().invoke(main, f"{process} {outs}").stderr
    with rasterio.open("a.tif") as raster:
        bands = dict(zip(raster.descriptions, raster.read(masked=True)[:, ::-1], strict=True))
        west, south, east, north = raster.bounds
    is_measured = (bands["count"] > 0).filled(False)
    for name in ("elevation", "uncertainty"):
        values = hdf5_values(tmp_path / "grid.bag", name, "f4").reshape(is_measured.shape)
        assert ((values != 1e6) == is_measured).all()
        assert values[is_measured] == pytest.approx(bands[name].data[is_measured] * FT, abs=1e-4)
    text = hdf5_values(tmp_path / "grid.bag", "metadata", "u1").tobytes().rstrip(b"\0")
    about = ElementTree.fromstring(text)
    corners = np.array(about.findtext(".//{*}coordinates").replace(",", " ").split(), float)
    assert corners == pytest.approx([west + 0.5, south + 0.5, east - 0.5, north - 0.5], abs=1e-3)
    plane, vertical = (CRS(each.text) for each in about.findall(".//{*}code/{*}CharacterString"))
    assert (plane, vertical.name) == (CRS(raster.crs).to_2d(), "NAVD88 height")
    assert about.findtext(".//{*}CI_Citation/{*}title/{*}CharacterString") == "grid"
    assert about.findtext(".//{*}BAG_VertUncertCode") == "productUncert"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_a_file_that_can_be_made_again_is_replaced(tmp_path, survey, suffix):
    path = tmp_path / f"a{suffix.upper()}"
    first = export(survey, path).paths
    check_target(path, overwrite=False)
    assert export(replace(survey, is_unrecorded=True), path).paths == first
    with pytest.raises(OverwriteError, match="only copy"):
        check_target(path, overwrite=False)
    export(survey, path)
    path.write_bytes(b"1,2,3\n")
    with pytest.raises(OverwriteError, match="did not write it"):
        check_target(path, overwrite=False)


def test_other_programs_files_beside_an_export_are_kept(tmp_path, survey):
    for name in ("a-soundings.shp", "b.dbf"):
        (tmp_path / name).write_text("theirs")
    assert export(survey, tmp_path / "a.shp").paths[1].name == "a-soundings2.shp"
    with pytest.raises(OverwriteError):
        check_target(tmp_path / "b.shp", overwrite=False)
    write_layer(tmp_path / "c.gpkg", "GPKG", None, {"depth": np.ones(1)}, layer="soundings")
    with pytest.raises(ExportError, match="'soundings' lost"):
        check_no_layer_is_lost(tmp_path / "c.gpkg")


def test_a_cave_has_contours_alone_and_no_place_on_the_globe(tmp_path, survey):
    paths = [tmp_path / "a.dxf", tmp_path / "a.shp"]
    assert export_survey(two_storeys(), paths).paths == paths
    unpinned = replace(survey, crs=two_storeys().crs, settings=Settings(navigation="relative"))
    assert export(unpinned, paths[0]).paths == paths[:1]
    for name in ("a.kmz", "a.bag"):
        with pytest.raises(ExportError, match="Pin"):
            export(unpinned, tmp_path / name)


def test_the_stored_samples_are_still_ours_and_still_read():
    ramps = [DATA / f"ramp-format-1{suffix}" for suffix in SUFFIXES]
    assert {origin_of(path) for path in (*ramps, DATA / "selected-format-1.xyz")} == {
        FileOrigin.OURS
    }
    of_grid, of_table = Raster(ramps[3]).heights, rossurface.process(ramps[4]).grid().values
    for heights_m in (of_grid, of_table):  # the ramp of test_formats.py
        assert (np.nanmin(heights_m), np.nanmax(heights_m)) == pytest.approx((49.175, 50.825), 1e-5)
