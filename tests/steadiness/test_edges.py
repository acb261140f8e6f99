"""A lake that lies across a UTM zone's edge, or across both the equator and the antimeridian."""

import json

import laspy
import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from pyproj import CRS, Transformer

import rossurface
from rossurface_plugin.cli import main
from rossurface_plugin.errors import ExportError
from rossurface_plugin.survey.area_files import read_areas
from rossurface_plugin.survey.areas import for_a_map
from rossurface_plugin.survey.missions.files import read_mission

SHORE, HOLE, ISLAND = shapely.box(-40, -30, 40, 30), shapely.box(-8, -6, 8, 6), (20, 10, 30, 20)


def bed_m(east, north):
    return -10 + 0.05 * east + 0.02 * north


class Site:
    def __init__(self, folder, latitude, longitude):
        self.folder, self.latitude, self.longitude = folder, latitude, longitude
        self.crs = CRS(proj="aeqd", lat_0=latitude, lon_0=longitude, datum="WGS84")
        self.degrees = Transformer.from_crs(self.crs, 4326, always_xy=True).transform
        east, north = np.mgrid[-41:41:0.8, -31:31:0.8].reshape(2, -1) + 0.2
        east, north = (each[~shapely.contains_xy(HOLE, east, north)] for each in (east, north))
        self.rows = np.column_stack([*self.degrees(east, north), -bed_m(east, north)])
        self.table = self.write_table("lon,lat,depth")
        self.shore = folder / "shore.geojson"
        self.shore.write_text(shapely.to_geojson(shapely.Polygon(self.corners(SHORE))))
        self.result = rossurface.process(self.table, cell=2, spikes="off", fill=0)
        (self.surface,) = self.result.write(folder / "surface.tif")

    def write_table(self, header):
        path = self.folder / f"{header or 'bare'}.csv"
        np.savetxt(path, self.rows, "%.8f", ",", header=header, comments="")
        return path

    def corners(self, shape):
        return np.column_stack(self.degrees(*shapely.get_coordinates(shape).T))

    def local(self, crs, x, y):
        return Transformer.from_crs(crs, self.crs, always_xy=True).transform(x, y)

    def check(self, crs, x, y, heights_m):
        east, north = self.local(crs, x, y)
        assert np.abs(heights_m - bed_m(east, north)).max() < 0.12
        assert [east.min(), north.min(), east.max(), north.max()] == pytest.approx(
            SHORE.bounds, abs=5
        )

    def run(self, *words):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def waypoints(self, path):
        places = [(each.longitude, each.latitude) for each in read_mission(path).waypoints]
        return shapely.LineString(np.column_stack(self.local(4326, *np.transpose(places))))


@pytest.fixture(scope="module", params=[(60.2, 6), (0, 180)], ids=["zone edge", "0N 180E"])
def site(request, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"), *request.param)


def check_raster(site, path):
    with rasterio.open(path) as raster:
        assert raster.width * raster.height < 300**2
        heights = raster.read(1, masked=True)
        rows, columns = np.nonzero(~heights.mask)
        site.check(
            raster.crs, *raster.transform * (columns + 0.5, rows + 0.5), heights.compressed()
        )


@pytest.mark.parametrize("out_crs", [None, "EPSG:4326"])
def test_every_export_is_in_one_piece_and_in_its_place(site, tmp_path, out_crs):
    names = "a.tif", "a.laz", "a.xyz", "a.gpkg", "a.ply"
    site.result.write(*(tmp_path / each for each in names), out_crs=out_crs, contour_interval=1)
    check_raster(site, tmp_path / "a.tif")
    cloud = laspy.read(tmp_path / "a.laz")
    site.check(cloud.header.parse_crs(), *cloud.xyz.T)
    about, _, lines, _ = pyogrio.raw.read(tmp_path / "a.gpkg", layer="contours", force_2d=True)
    for line in shapely.from_wkb(lines):
        assert np.ptp(bed_m(*site.local(about["crs"], *shapely.get_coordinates(line).T))) < 0.2
    rossurface.process(tmp_path / "a.xyz", cell=2, fill=0).write(tmp_path / "again.tif")
    check_raster(site, tmp_path / "again.tif")


def test_a_crs_that_is_cut_through_the_survey_is_refused(site, tmp_path):
    if site.longitude == 180:
        with pytest.raises(ExportError, match="runs through the survey"):
            site.result.write(tmp_path / "a.tif", out_crs="EPSG:3857")
    else:
        check_raster(site, *site.result.write(tmp_path / "a.tif", out_crs="EPSG:3857"))


def test_a_lake_map_fills_its_hole(site, tmp_path):
    site.result.write(tmp_path / "a.tif", shore=site.shore)
    with rasterio.open(tmp_path / "a.tif") as raster:
        middle = Transformer.from_crs(site.crs, raster.crs, always_xy=True).transform(0, 0)
        assert next(raster.sample([middle]))[0] == pytest.approx(bed_m(0, 0), abs=0.2)


def test_tables_that_do_not_name_their_degrees(site, tmp_path):
    values = {"cell": 2, "spikes": "off", "fill": 0}
    result = rossurface.process(site.write_table("x,y,depth"), **values)
    check_raster(site, *result.write(tmp_path / "a.tif"))
    if site.longitude > 90:  # or either may be the latitude
        with pytest.raises(rossurface.RosSurfaceError, match="elevations or depths"):
            rossurface.process(site.write_table(""), **values)
        result = rossurface.process(site.write_table(""), unknowns="assume", **values)
        check_raster(site, *result.write(tmp_path / "a.tif"))


def test_coverage_its_gap_and_the_infill(site, tmp_path):
    gaps, mission = tmp_path / "gaps.geojson", tmp_path / "infill.waypoints"
    found = json.loads(site.run("coverage", site.surface, site.shore, "--json", "--out", gaps))
    assert found["gaps"]["count"] == 1
    (gap,) = read_areas(gaps)
    assert gap.shape_in(site.crs.to_wkt()).hausdorff_distance(HOLE) < 3
    site.run("plan", site.shore, "--infill", site.surface, "--spacing", 8, "--out", mission)
    assert site.waypoints(mission).buffer(4.1).covers(HOLE.buffer(-2))


def test_a_route_keeps_out_of_a_fence_that_lies_wholly_beyond_the_edge(site, tmp_path):
    island = shapely.box(*ISLAND)
    survey = {"complexItemType": "survey", "polygon": site.corners(SHORE)[:-1, ::-1].tolist()}
    fence = {"inclusion": False, "polygon": site.corners(island)[:-1, ::-1].tolist()}
    plan = {"fileType": "Plan", "mission": {"items": [survey]}, "geoFence": {"polygons": [fence]}}
    (area := tmp_path / "area.plan").write_text(json.dumps(plan))
    assert read_areas(area)[0].area_m2 == pytest.approx(SHORE.area - island.area, rel=1e-3)
    site.run("plan", area, "--spacing", 5, "--out", tmp_path / "a.plan")
    route = site.waypoints(tmp_path / "a.plan")
    assert SHORE.covers(route)
    assert not route.intersects(island)
    assert route.length > 0.8 * SHORE.area / 5
    line = shapely.LineString(site.corners(route))
    crs, (drawn,) = for_a_map([line])
    middle = site.local(crs, *drawn.centroid.coords[0])  # of a torn line, it is half a world away
    assert SHORE.contains(shapely.Point(middle))


@pytest.mark.parametrize("turns", [0, -1, "whole world"])
@pytest.mark.parametrize("site", [(0, 180)], ids=["0N 180E"], indirect=True, scope="module")
def test_a_reference_in_degrees(site, tmp_path, turns):
    step, half = 1e-4, 20
    longitudes = site.longitude + step * (np.arange(-half, half) + 0.5)
    latitudes = site.latitude - step * (np.arange(-half, half) + 0.5)
    heights = bed_m(*site.local(4326, *np.meshgrid(longitudes, latitudes))) - 1
    west, width = site.longitude - half * step - 360 * (turns == -1), 2 * half
    if turns == "whole world":
        west, width = -180, 3_600_000
    grid = rasterio.Affine(step, 0, west, 0, -step, site.latitude + half * step)
    size = {"width": width, "height": 2 * half, "count": 1, "dtype": "float32", "nodata": -9999}
    path, sparse = tmp_path / "dem.tif", {"tiled": True, "sparse_ok": True}
    with rasterio.open(path, "w", crs=4326, transform=grid, **size, **sparse) as raster:
        for side in (slice(half), slice(half, None)):
            first = int((longitudes[side][0] - west) % 360 / step)
            raster.write(heights[:, side], 1, window=((0, 2 * half), (first, first + half)))
    result = rossurface.process(site.table, cell=2, spikes="off", fill=0, reference=path)
    with rasterio.open(*result.write(tmp_path / "a.tif")) as raster:
        is_measured = raster.read_masks(1) > 0
        differences = raster.read(raster.descriptions.index("difference") + 1)
    # At a raster's edge, half a pixel is level.
    assert np.abs(differences[is_measured] - 1).max() < (0.3 if west == -180 else 0.12)
    if west != -180:
        planned = json.loads(site.run("plan", site.shore, "--depths", path, "--json"))
        least_m, most_m = planned["spacing_m"]
        assert most_m / least_m == pytest.approx(13.6 / 8.4, abs=0.15)  # as the depths are


def test_soundings_are_rejected_on_both_sides(site, tmp_path):
    half = shapely.Polygon(site.corners(shapely.box(-50, 0, 50, 40)))
    (tmp_path / "north.geojson").write_text(shapely.to_geojson(half))
    flags = "--cell", 2, "--reject", tmp_path / "north.geojson", "--out", tmp_path / "a.laz"
    site.run("process", site.table, *flags)
    cloud = laspy.read(tmp_path / "a.laz")
    assert -2 < site.local(cloud.header.parse_crs(), cloud.x, cloud.y)[1].max() < 2
