"""LAS and LAZ files, written here with laspy as other programs write them."""

import tracemalloc
from datetime import UTC, datetime

import laspy
import numpy as np
import pytest
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr
from pyproj import CRS, Transformer

from rossurface_plugin import api
from rossurface_plugin.errors import InputError
from rossurface_plugin.settings import Settings
from rossurface_plugin.sources import FileSource
from rossurface_plugin.sources.contents import contents
from rossurface_plugin.sources.readers import las

PLACE, HEIGHT_M, FOOT_M = (-78.6, 35.8), 30.48, 1200 / 3937  # in North Carolina
X, Y = Transformer.from_crs(4326, 32617, always_xy=True).transform(*PLACE)


def write(path, x, y, z, wkt=None, keys=None, is_dated=True, **columns):
    header = laspy.LasHeader(version="1.4" if wkt else "1.2", point_format=6 if wkt else 1)
    header.scales = [1e-7 if np.max(x) < 360 else 1e-3] * 2 + [1e-3]
    header.offsets = [np.floor(np.min(x)), np.floor(np.min(y)), 0]
    header.global_encoding.gps_time_type = laspy.header.GpsTimeType(int(is_dated))
    if wkt:
        header.global_encoding.wkt = True
        header.vlrs.append(WktCoordinateSystemVlr(wkt))
    if keys:
        header.vlrs.append(directory := GeoKeyDirectoryVlr())
        directory.geo_keys = [GeoKeyEntryStruct(key, 0, 1, value) for key, value in keys.items()]
        directory.geo_keys_header.number_of_keys = len(keys)
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = np.broadcast_arrays(*map(np.atleast_1d, (x, y, z)))
    for name, values in columns.items():
        cloud[name] = np.array(values)
    cloud.write(path)
    return path


def wkt(crs, version="WKT1_GDAL"):
    return {"wkt": CRS(crs).to_wkt(version)}


_SHIFTED = CRS("+proj=utm +zone=17 +ellps=GRS80 +towgs84=0,0,0 +units=us-ft").to_wkt("WKT1_GDAL")
WITH_TOWGS84 = f'COMPD_CS["Both",{_SHIFTED},{wkt(5703)["wkt"]}]'
FEET = HEIGHT_M / FOOT_M
IN_FEET = '{"a.las": {"depth_unit": "us-ft"}, "b.las": {"depth_unit": "m"}}'
# The header, the CRS that x and y are really in, z, the settings, and any warning.
HEADERS = {
    "metres": (wkt(32617), 32617, HEIGHT_M, {}, ""),
    "degrees": (wkt(4979, "WKT2_2019"), 4326, HEIGHT_M, {}, ""),
    "all feet": (wkt("EPSG:2264+6360"), 2264, FEET, {}, ""),
    "feet across": (wkt("EPSG:2264+5703"), 2264, HEIGHT_M, {}, ""),
    "feet up": (wkt("EPSG:32617+6360"), 32617, FEET, {}, ""),
    "depths": (wkt("EPSG:32617+5715"), 32617, -HEIGHT_M, {}, ""),
    "a datum shift": ({"wkt": WITH_TOWGS84}, WITH_TOWGS84, HEIGHT_M, {}, ""),
    "feet, and an assumed unit": (wkt(2264), 2264, FEET, {"unknowns": "assume"}, "read in ft"),
    "feet, and the file's own choice": (wkt(2264), 2264, FEET, {"table_choices": IN_FEET}, ""),
    "feet, and a typed unit": (wkt(2264), 2264, HEIGHT_M, {"depth_unit": "m"}, ""),
    "a key for z's unit": ({"keys": {3072: 32617, 4096: 5703, 4099: 9003}}, 32617, FEET, {}, ""),
    "a key for z's CRS": ({"keys": {3072: 2264, 4096: 5703}}, 2264, HEIGHT_M, {}, ""),
    "a key for x's unit": ({"keys": {3072: 32119, 3076: 9003, 4099: 9003}}, 2264, FEET, {}, ""),
    "a typed CRS": ({}, 32617, HEIGHT_M, {"table_crs": "EPSG:32617"}, ""),
    "another typed CRS": (wkt(32617), 32617, HEIGHT_M, {"table_crs": "EPSG:2264"}, "not used"),
}


@pytest.mark.parametrize("name", HEADERS)
def test_each_header_gives_the_same_point(tmp_path, name):
    header, crs, z, values, warning = HEADERS[name]
    x, y = Transformer.from_crs(4326, CRS(crs).to_2d(), always_xy=True).transform(*PLACE)
    cloud = las.read(write(tmp_path / "a.las", x, y, z, **header), Settings(**values))
    [rows] = cloud.chunks()
    assert (*rows.longitudes, *rows.latitudes) == pytest.approx(PLACE, abs=2e-7)
    assert rows.tops_m - rows.down_m == pytest.approx([HEIGHT_M], abs=1e-3)
    assert [warning in each for each in cloud.all_warnings] == ([True] if warning else [])


@pytest.mark.parametrize("crs, unit", [(2264, "us-ft"), (2222, "ft")])
def test_heights_with_no_unit_on_a_grid_in_feet_are_not_guessed(tmp_path, crs, unit):
    path = write(tmp_path / "a.las", 700_000, 700_000, 100, **wkt(crs))
    with pytest.raises(InputError, match=rf"no unit of height.*--depth-unit\) to {unit} or m"):
        FileSource([path], Settings())


@pytest.mark.parametrize("header", [{}, {"keys": {2048: 4269, 3072: 32767}}, {"wkt": "nonsense"}])
def test_with_no_usable_crs_it_asks_for_one(tmp_path, header):
    with pytest.raises(InputError, match=r"a\.laz does not say which CRS.*--table-crs"):
        FileSource([write(tmp_path / "a.laz", X, Y, 1, **header)], Settings())


@pytest.mark.parametrize("header", [wkt(32617), {"keys": {3072: 32617}}])
def test_noise_and_withheld_points_are_left_out_and_counted(tmp_path, monkeypatch, header):
    monkeypatch.setattr(las, "_CHUNK_POINTS", 2)
    columns = {"classification": [7, 18, 2, 2, 1], "withheld": [0, 0, 1, 0, 0]}
    path = write(tmp_path / "a.laz", X + np.arange(5), Y, [-90, 90, 50, 1, 2], **header, **columns)
    facts = contents(path, Settings())
    assert (facts["soundings"], facts["elevation_m"]) == (2, [1, 2])
    assert facts["skipped"] == {"points withheld": 1, "points classified as noise": 2}
    with pytest.raises(InputError, match=r"no usable points.*noise"):
        contents(write(path, X, Y, 1, **header, classification=[7]), Settings())


def test_times_and_intensities(tmp_path):
    noon = datetime(2024, 5, 1, 12, tzinfo=UTC)
    adjusted_s = (noon - datetime(1980, 1, 6, tzinfo=UTC)).total_seconds() + 18 - 1e9
    for is_dated, undated_s in ((True, 0), (False, 302_418)):
        columns = {"gps_time": [adjusted_s, undated_s], "intensity": [900, 0], **wkt(32617)}
        path = write(tmp_path / "a.laz", [X, X], Y, 1, is_dated=is_dated, **columns)
        [rows] = las.read(path, Settings()).chunks()
        np.testing.assert_equal(rows.times_s, [noon.timestamp(), np.nan])
        np.testing.assert_equal(rows.intensities, [900, np.nan])


def scattered(path, count, side_m=100):
    x, y, z = np.random.default_rng(1).uniform(0, side_m, (3, count))
    return write(path, X + x, Y + y, z, **wkt(32617))


@pytest.mark.parametrize("suffix", [".las", ".laz"])
def test_a_cut_file_is_refused_before_anything_is_played(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(las, "_CHUNK_POINTS", 1000)
    whole = (path := scattered(tmp_path / f"a{suffix}", 60_000)).read_bytes()
    for size in (4, 100, 400, 1200, len(whole) // 2, len(whole) - 30):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short or damaged"):
            FileSource([path], Settings(cell_m=1))


def test_a_damaged_byte_gives_points_or_a_clear_error(tmp_path):
    whole = (path := scattered(tmp_path / "a.laz", 500)).read_bytes()
    refused = 0
    for at in (*range(94, 107), *range(235, 255), *range(len(whole) - 16, len(whole))):
        path.write_bytes(whole[:at] + b"\x7f" + whole[at + 1 :])
        try:
            assert contents(path, Settings())["soundings"] > 0
        except InputError:
            refused += 1
    assert refused > 10


def test_a_long_laz_is_read_in_parallel_and_survives_a_damaged_index(tmp_path, monkeypatch):
    monkeypatch.setattr(las, "_CHUNK_POINTS", 50_000)
    heights = np.arange(50_100) % 7
    path = write(tmp_path / "a.laz", heights + X, heights + Y, heights, **wkt(32617))
    cloud, whole = las.read(path, Settings()), path.read_bytes()
    assert cloud._is_parallel
    assert np.concatenate([each.down_m for each in cloud.chunks()]) == pytest.approx(-heights)
    with laspy.open(path) as reader:
        start = reader.header.offset_to_point_data
    index_at = int.from_bytes(whole[start : start + 8], "little")
    chunk_size_at = whole.index((50_000).to_bytes(4, "little"), whole.index(b"laszip encoded"))
    refused = 0
    for at in (*range(index_at, len(whole)), *range(chunk_size_at, chunk_size_at + 4)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x7F]) + whole[at + 1 :])
        try:
            list(las.read(path, Settings()).chunks())
        except InputError:
            refused += 1
    assert refused


def test_the_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(las, "_CHUNK_POINTS", 2000)
    monkeypatch.setattr(las, "_SAMPLE_POINTS", 2000)
    cloud = las.read(scattered(tmp_path / "a.las", 300_000, side_m=1000), Settings())
    tracemalloc.start()
    sample, count = cloud.spacing_sample(lambda: False), sum(len(e.down_m) for e in cloud.chunks())
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300_000
    assert peak_bytes < 300_000 * 8  # one column of the whole file
    assert np.ptp(sample[:, 1]) * 111_000 < 150  # neighbours, although the file is shuffled


def test_a_dense_cloud_is_not_read_to_its_end_for_the_cell_size(tmp_path, monkeypatch):
    monkeypatch.setattr(las, "_CHUNK_POINTS", 5000)
    cloud = las.read(scattered(tmp_path / "a.las", 60_000, side_m=20), Settings())
    assert len(cloud.spacing_sample(lambda: False)) == 5000


@pytest.mark.parametrize("flags", [{}, {"cell": 0.7, "crs": "EPSG:32119"}])
def test_our_own_laz_comes_back_to_the_same_cells(tmp_path, flags):
    first = api.process(scattered(tmp_path / "a.las", 5000), **flags)
    first.write(tmp_path / "cells.laz")
    again = api.process(tmp_path / "cells.laz")
    one, other = first.grid(), again.grid()
    assert (other.crs, other.transform) == (one.crs, one.transform)
    is_measured = first.grid("count").values > 0
    np.testing.assert_array_equal(again.grid("count").values > 0, is_measured)
    np.testing.assert_allclose(other.values[is_measured], one.values[is_measured], atol=6e-4)


def test_another_programs_file(field_data):
    path = field_data / "lidar" / "isprs-samp24.laz"
    result, cloud = api.process(path, cell=2, ground="off"), laspy.read(path)
    grid = result.grid()
    columns, rows = np.floor(~grid.transform * (np.array(cloud.x), np.array(cloud.y) + 1e-6))
    at = (rows * grid.values.shape[1] + columns).astype(int)
    means = np.bincount(at, cloud.z)[at] / np.bincount(at)[at]
    np.testing.assert_allclose(grid.values.flat[at], means, atol=1e-3)
    assert result.warnings == []
    assert "isprs-samp24.laz was read with positions in WGS 84 / UTM zone 32N" in result.summary
