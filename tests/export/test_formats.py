"""Each file is read by a library that did not write it, where there is one."""

import json
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import laspy
import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from pyproj import CRS, Transformer, network

from benchmarks.basins import LEVEL, MIDDLE, survey_of
from rossurface_plugin.errors import DatumShiftError, ExportError, SettingError
from rossurface_plugin.export import export_survey, write_survey, writers
from rossurface_plugin.settings.export import ExportSettings
from support.exports import read_contours, read_ply, read_xyz
from support.hollows import two_storeys

DATA = Path(__file__).parents[1] / "data"
FEET = "+proj=tmerc +lat_0=45 +lon_0=30 +datum=WGS84 +units=us-ft"  # north is 15° off
MIRRORED = "+proj=tmerc +lon_0=9 +datum=WGS84 +axis=wnu"
SYSTEMS = [None, "EPSG:4326", FEET, MIRRORED]


def plane(x, y):
    return 50 + 0.1 * x - 0.05 * y


def ramp():
    """12 × 12 cells of 1 m about the corner of four tiles, with one hole, which is filled."""
    x, y = np.mgrid[-6:6, -6:6].reshape(2, -1) + 0.5
    return survey_of(np.column_stack([x, y, plane(x, y)])[(x != 2.5) | (y != 0.5)], fill_m=2)


def export(survey, path, crs=None, **choices):
    return export_survey(survey, [path], ExportSettings(out_crs=crs, **choices))


def local(crs, x, y):
    x, y = Transformer.from_crs(crs, "EPSG:32632", always_xy=True).transform(x, y)
    return x - MIDDLE[0], y - MIDDLE[1]


def file_of(suffix, crs, folder):
    exported = export(ramp(), folder / f"Lago è{suffix}", crs, contour_interval=0.25, units="m")
    assert not exported.is_whole
    return exported.paths[0]


def check_cells(crs, tags, x, y, z, filled):
    x, y = local(crs, x, y)
    assert np.array([x, y]) % 1 == pytest.approx(0.5, abs=0.002)
    assert len(set(zip(x // 1, y // 1, strict=True))) == len(x) == 144
    assert z == pytest.approx(plane(x, y), abs=0.001)
    assert (filled == (np.hypot(x - 2.5, y - 0.5) < 0.1)).all()
    assert tags["VERTICAL_REFERENCE"] == "metres above a mark"


@pytest.mark.parametrize("crs", SYSTEMS)
def test_xyz(tmp_path, crs):
    tags, cells = read_xyz(file_of(".xyz", crs, tmp_path))
    check_cells(tags["crs"], tags, cells["x"], cells["y"], cells["z"], cells["filled"])
    assert (cells["count"] == 1 - cells["filled"]).all()
    assert cells["depth"] == pytest.approx(LEVEL - cells["z"], abs=0.002)
    assert tags["ROSSURFACE_CELLS_FORMAT"] == "1"


@pytest.mark.parametrize("crs", SYSTEMS)
def test_laz(tmp_path, crs):
    cloud = laspy.read(file_of(".laz", crs, tmp_path))
    tags = json.loads(cloud.vlrs.get_by_id("ROS Surface")[0].record_data)
    system = cloud.header.parse_crs()
    check_cells(system.to_2d(), tags, *cloud.xyz.T, np.array(cloud.synthetic))
    assert (cloud["count"] == 1 - cloud["filled"]).all()
    assert cloud.header.are_points_compressed
    assert tags["ROSSURFACE_CELLS_FORMAT"] == "1"
    if crs == FEET:
        assert [axis.unit_name for axis in system.axis_info[1:]] == ["US survey foot", "metre"]


@pytest.mark.skipif(not shutil.which("pdal"), reason="no PDAL")
def test_pdal_reads_the_laz(tmp_path):
    command = ["pdal", "translate", file_of(".laz", None, tmp_path), tmp_path / "a.csv"]
    subprocess.run(command, check=True, timeout=60)
    cells = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    assert cells["Z"] == pytest.approx(plane(cells["X"] - 5e5, cells["Y"] - 5e6), abs=0.001)
    assert (cells["Synthetic"].sum(), cells["count"].sum()) == (1, 143)


@pytest.mark.parametrize("crs", SYSTEMS)
def test_the_floor_is_one_sheet_that_faces_up(tmp_path, crs):
    vertices, triangles, tags = read_ply(file_of(".ply", crs, tmp_path), "filled")
    check_cells(tags["crs"], tags, *vertices.T)
    faces = shapely.polygons(vertices[triangles, :2] - vertices[0, :2])
    assert shapely.is_ccw(shapely.get_exterior_ring(faces)).all()
    faces = shapely.polygons(np.column_stack(local(tags["crs"], *vertices.T[:2]))[triangles])
    assert shapely.area(faces).sum() == pytest.approx(121) == shapely.union_all(faces).area
    assert tags["ROSSURFACE_FLOOR_FORMAT"] == "1"


@pytest.mark.parametrize("missing", range(4))
def test_a_triangle_cuts_the_corner_of_an_empty_tile(tmp_path, missing):
    corners = np.delete(
        [(-0.5, -0.5, 1), (0.5, -0.5, 1), (-0.5, 0.5, 1), (0.5, 0.5, 1)], missing, 0
    )
    (path,) = write_survey(survey_of(corners, fill_m="off"), tmp_path / "a.ply")
    assert sorted(read_ply(path, "filled")[1].ravel()) == [0, 1, 2]


@pytest.mark.parametrize("crs", SYSTEMS)
def test_contours_lie_at_their_depths(tmp_path, crs):
    path = file_of(".gpkg", crs, tmp_path)
    lines, fields = read_contours(path)
    info = pyogrio.read_info(path, layer="contours")
    assert sorted(fields["depth"]) == [14.25, 14.5, 14.75, 15, 15.25, 15.5, 15.75]
    assert fields["depth"][fields["is_index"]].tolist() == [15]
    assert 0.8 < fields["measured"].min() < fields["measured"].max() == 1
    for line, elevation in zip(lines, fields["elevation"], strict=True):
        assert plane(*local(info["crs"], *line.xy * np.ones(1))) == pytest.approx(
            elevation, abs=1e-4
        )
    tags = info["layer_metadata"]
    assert tags["ROSSURFACE_CONTOURS_FORMAT"] == "1"
    assert tags["VERTICAL_REFERENCE"] == "metres above a mark"


def xyz_contents(path):
    tags, cells = read_xyz(path)
    return tags, {name: cells[name] for name in cells.dtype.names}


def laz_contents(path):
    cloud = laspy.read(path)
    tags = json.loads(cloud.vlrs.get_by_id("ROS Surface")[0].record_data)
    names = ("x", "y", "z", "synthetic", *cloud.point_format.extra_dimension_names)
    return tags, {name: np.array(cloud[name]) for name in names}


def ply_contents(path):
    vertices, triangles, tags = read_ply(path, "filled")
    return tags, {"vertices": vertices, "triangles": triangles}


def gpkg_contents(path):
    lines, fields = read_contours(path)
    tags = pyogrio.read_info(path, layer="contours")["layer_metadata"]
    return tags, fields | {"points": shapely.get_coordinates(lines)}


@pytest.mark.parametrize(
    ("suffix", "read"),
    {
        ".xyz": xyz_contents,
        ".laz": laz_contents,
        ".ply": ply_contents,
        ".gpkg": gpkg_contents,
    }.items(),
)
def test_we_still_write_all_that_the_stored_sample_holds(tmp_path, suffix, read):
    old_tags, old_columns = read(DATA / f"ramp-format-1{suffix}")
    tags, columns = read(file_of(suffix, None, tmp_path))
    del old_tags["SETTINGS"]  # they grow with the product
    assert tags.items() >= old_tags.items()
    for name, values in old_columns.items():
        assert columns[name] == pytest.approx(values, abs=0.001), name


def test_a_new_format_is_one_module_and_one_line(tmp_path, monkeypatch):
    def write_count(contents, path):
        path.write_text(str(contents.survey.surface.measured_cells))
        return [path]

    module = SimpleNamespace(write_count=write_count)
    monkeypatch.setitem(sys.modules, "rossurface_plugin.export.count", module)
    line = writers.Writer("count.write_count", (".count",), {writers.FLOOR: "Cell count"})
    monkeypatch.setattr(writers, "WRITERS", [*writers.WRITERS, line])
    assert write_survey(ramp(), tmp_path / "a.COUNT")[0].read_text() == "143"
    with pytest.raises(ExportError, match=r"\.ply or \.count\.$"):
        write_survey(ramp(), tmp_path / "a.stl")
    with pytest.raises(ExportError, match="The cave cannot be written"):
        write_survey(two_storeys(), tmp_path / "b.count")


def test_a_contour_is_one_line_across_all_blocks(tmp_path):
    x, y = np.mgrid[-290:290, -290:290].reshape(2, -1) + 0.5
    hill = survey_of(np.column_stack([x, y, 30 - np.hypot(x, y) / 10]), level=None, fill_m="off")
    lines, fields = read_contours(export(hill, tmp_path / "a.gpkg", contour_interval=2).paths[0])
    rings = fields["elevation"] > 1
    assert sorted(fields["elevation"][rings]) == list(range(2, 30, 2))
    assert shapely.is_closed(lines[rings]).all()
    radii = (30 - fields["elevation"][rings]) * 10
    assert shapely.length(lines[rings]) == pytest.approx(2 * np.pi * radii, rel=0.001)
    assert "depth" not in fields


@pytest.mark.parametrize("crs", ["EPSG:4326", FEET, "EPSG:32633", "EPSG:3857", "EPSG:25832"])
def test_another_crs_copies_every_cell_and_blends_none(tmp_path, crs):
    random = np.random.default_rng(0)
    survey = survey_of(random.uniform((-40, -40, 50), (40, 40, 50.2), (6000, 3)), fill_m=2)
    with rasterio.open(write_survey(survey, tmp_path / "own.tif")[0]) as own:
        before, grid, names = own.read(), own.transform, own.descriptions
    assert export(survey, tmp_path / "a.tif", crs, units="m").is_whole
    with rasterio.open(tmp_path / "a.tif") as raster:
        after, tags = raster.read(), raster.tags()
        rows, columns = np.nonzero(after[0] != raster.nodata)
        x, y = local(raster.crs.to_wkt(), *raster.xy(rows, columns))
        assert raster.descriptions == names
        assert (raster.res == (1, 1)) == (crs == "EPSG:25832")
    old_rows, old_columns = rasterio.transform.rowcol(grid, x + MIDDLE[0], y + MIDDLE[1])
    assert (after[:, rows, columns] == before[:, old_rows, old_columns]).all()
    assert len(set(zip(old_rows, old_columns, strict=True))) == (before[0] != -99999).sum()
    assert set(after[6, rows, columns]) == {0, 1}
    assert CRS(tags["CRS"]).equals(crs, ignore_axis_order=True)


def test_degrees_across_the_antimeridian_stay_in_one_piece(tmp_path):
    middle = Transformer.from_crs(4326, 32760, always_xy=True).transform(180, -16.8)
    survey = survey_of([(-50, 0, 1), (50, 0, 2)], middle=middle, epsg=32760)
    (path,) = export(survey, tmp_path / "a.tif", "EPSG:4326").paths
    with rasterio.open(path) as raster:
        assert raster.width < 300
        assert set(raster.read(1, masked=True).compressed()) == {1, 2}


def test_a_doubtful_crs_is_told_and_needs_no_network(tmp_path):
    was_online = network.is_network_enabled()
    assert "another part" in export(ramp(), tmp_path / "a.xyz", "EPSG:32635").warnings[0]
    with pytest.raises(DatumShiftError, match="good to 4 m"):
        export(ramp(), tmp_path / "a.xyz", "EPSG:3003")
    assert not export(ramp(), tmp_path / "a.xyz", "EPSG:25832").warnings
    assert network.is_network_enabled() == was_online


def test_a_pinned_cave_takes_another_crs(tmp_path):
    paths = [tmp_path / f"cave.{suffix}" for suffix in ("ply", "xyz", "tif", "gpkg")]
    cave, degrees = two_storeys((45.8, 11.6, 30)), ExportSettings(out_crs="EPSG:4326")
    assert export_survey(cave, paths, degrees).is_whole
    assert not export_survey(cave, paths[1:], degrees).is_whole
    vertices, _, tags = read_ply(paths[0], "roughness")
    assert np.abs(vertices[:, :2] - (11.6, 45.8)).max() < 1e-4
    assert tags["crs"] == "EPSG:4326"
    assert read_xyz(paths[1])[1]["y"] == pytest.approx(vertices[:, 1], abs=1e-8)
    with pytest.raises(ExportError, match="Give it a Pin"):
        export_survey(two_storeys(), paths, degrees)


def test_what_cannot_be_written_is_refused_and_leaves_nothing(tmp_path):
    for crs in ("EPSG:4979", "EPSG:4978", "EPSG:5703", "EPSG:7415", "Garda"):
        with pytest.raises(SettingError, match="--out-crs"):
            ExportSettings(out_crs=crs)
    far_side = "+proj=ortho +lat_0=-45 +lon_0=-171 +datum=WGS84"
    with pytest.raises(ExportError, match="does not reach"):
        export(ramp(), tmp_path / "a.tif", far_side)
    with pytest.raises(ExportError, match="GeoTIFF cannot state"):
        export(ramp(), tmp_path / "a.tif", MIRRORED)
    apart = survey_of([(0, 0, 0), (9, 9, 50)])
    with pytest.raises(ExportError, match="No three cells touch"):
        export(apart, tmp_path / "a.ply")
    with pytest.raises(ExportError, match="wider interval"):
        export(apart, tmp_path / "a.gpkg", contour_interval=0.01)
    assert not any(tmp_path.iterdir())
    assert "has no contours" in export(apart, tmp_path / "a.gpkg").warnings[0]


def test_a_style_is_renewed_unless_it_is_the_users(tmp_path):
    style = tmp_path / "a.qml"
    write_survey(ramp(), tmp_path / "a.tif")
    assert 'band="6"' in style.read_text()
    write_survey(replace(ramp(), water_level_m=None), tmp_path / "a.tif")
    assert 'band="1"' in style.read_text()
    style.write_text("<qgis/>")
    assert "was kept" in export(ramp(), tmp_path / "a.tif").warnings[0]
    assert style.read_text() == "<qgis/>"


def test_patches_far_apart_cost_no_grid_between_them(tmp_path):
    x, y = np.mgrid[:9, :9].reshape(2, -1)
    patch = np.column_stack([x, y, x])
    survey = survey_of(np.vstack([patch, patch + (50_000, 50_000, 0)]))
    paths = [tmp_path / f"a.{suffix}" for suffix in ("xyz", "laz", "ply", "gpkg", "tif")]
    export_survey(ramp(), paths)  # imports and kernels
    tracemalloc.start()
    export_survey(survey, paths, ExportSettings(out_crs=FEET))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert len(read_xyz(paths[0])[1]) == 162
