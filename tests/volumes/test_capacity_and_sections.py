import csv
import math
import subprocess

import numpy as np
import pyogrio.raw
import pytest
import rasterio
import shapely
from click.testing import CliRunner

import rossurface
from rossurface_plugin.cli import main
from rossurface_plugin.errors import RosSurfaceError
from rossurface_plugin.job import SavedJob, write_job
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from support.earthworks import cone, trench, write_ground, write_shapes
from support.lakes import GARDA

AXIS = shapely.LineString([(-50, 0), (50, 0)])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_conical_reservoir_and_its_sediment(tmp_path):
    """It was 10 m deep and 100 m across. The lowest 4 m have filled."""

    def bed(x, y):
        return 200 - cone(x, y, 50, 10)

    before = write_ground(tmp_path / "before.tif", bed, 1.0, "EPSG:3035")
    after = write_ground(
        tmp_path / "a.tif", lambda x, y: np.fmax(bed(x, y), 194), WATER_LEVEL_M="200"
    )
    shore = write_shapes(tmp_path / "s.geojson", shapely.Point(0, 0).buffer(50.5))
    result = rossurface.capacity(after, area=shore, against=before, stage_step=1, out="c.pdf")
    stages = {each["stage_m"]: each for each in result.figures["stages"]}
    assert (list(stages), result.warnings) == (list(range(190, 201)), [])
    for depth in (5, 8, 10):
        stage, whole, silted = (
            stages[190 + depth],
            math.pi * 25 * depth**3 / 3,
            math.pi * 25 * 64 / 3,
        )
        assert stage["capacity_m3"] == pytest.approx(whole - silted, rel=0.002)
        assert stage["sediment_m3"] == pytest.approx(silted, rel=0.01)
        assert stage["earlier_m3"] == pytest.approx(whole, rel=0.002)
        assert stage["area_m2"] == pytest.approx(math.pi * 25 * depth**2, rel=0.01)
        assert stage["capacity_uncertainty_m3"] == pytest.approx(0.1 * stage["area_m2"], rel=0.03)
    assert "6.4 % of the capacity then" in result.summary

    printed = CliRunner().invoke(main, "capacity a.tif --units ft --full-level 650 --out c.csv")
    assert "is not a lake map" in printed.stderr
    full, depth = rows_of(tmp_path / "c.csv")[-1], 650 * 0.3048 - 190
    acre_feet = math.pi * 25 * (depth**3 - 64) / 3 / 1233.48
    assert [float(full[each]) for each in ("stage_ft", "capacity_acre_ft")] == pytest.approx(
        [650, acre_feet], rel=0.002
    )
    with pytest.raises(RosSurfaceError, match="--full-level"):
        rossurface.capacity(before)


def test_sections_across_a_channel_in_each_format(tmp_path):
    """The dredger stopped 1 m short, and a shoal is left on the right bank, which is south."""
    write_ground(tmp_path / "before.tif", lambda x, y: -4, 1)
    write_ground(tmp_path / "a.tif", lambda x, y: np.where(y < -25, -3, trench(x, y, -6)), 0.25)
    write_shapes(tmp_path / "c.geojson", (AXIS, {"level": -7, "width": 20, "slope": 3}))
    given = {"design": "c.geojson", "against": "before.tif", "overdredge": 0.5, "interval": 40}
    result = rossurface.sections("a.tif", out=["s.pdf", "s.csv", "s.dxf"], **given)
    sections = result.figures["sections"]
    assert [each["name"] for each in sections] == ["0+000", "0+040", "0+080", "0+100"]
    for each in sections:
        areas = [each[f"{name}_m2"] for name in ("above", "allowance", "cut", "below")]
        assert areas == pytest.approx([87 - 52, 19.75, 52, 0], rel=0.005, abs=0.01)
        assert (each["survey_m"][0], each["survey_m"][-1], each["no_data_m"]) == (-4, -3, 0)
    assert sum(each["above_m3"] for each in sections[1:]) == pytest.approx(3500, rel=0.005)

    rows = [row for row in rows_of(tmp_path / "s.csv") if row["section"] == "0+040"]
    middle = rows[len(rows) // 2]
    assert [middle[f"{n}_m"] for n in ("offset", "survey", "design")] == [
        "0.000",
        "-6.000",
        "-7.000",
    ]
    assert float(rows[0]["cut_m2"]) == pytest.approx(52, rel=0.005)
    about, _, shapes, columns = pyogrio.raw.read(tmp_path / "s.dxf")
    layers = columns[list(about["fields"]).index("Layer")]
    survey, earlier = (
        shapely.from_wkb(shapes[layers == f"SECTION-{n}"]) for n in ("SURVEY", "EARLIER")
    )
    assert len(survey) == 4
    between = shapely.make_valid(shapely.Polygon([*survey[0].coords, *earlier[0].coords[::-1]]))
    assert between.area == pytest.approx(52 + sections[0]["fill_m2"], rel=0.005)
    assert (tmp_path / "s.pdf").read_bytes().count(b"/Type /Page ") == 2


def test_volumes_by_end_areas_state_the_surveys_error_and_that_of_the_interval(tmp_path):
    """A level of 20 by 100 m lies under a ridge. Each height is good to 0.1 m."""
    line = write_shapes(tmp_path / "l.geojson", AXIS)

    def total(ground, interval, uncertainty):
        surface = write_ground(tmp_path / "a.tif", ground, 1, uncertainty=uncertainty)
        given = {"line": line, "interval": interval, "section_width": 20, "level": 0}
        return rossurface.sections(surface, **given).figures["total"]

    flat = total(lambda x, y: 1, 10, 0.1)
    assert (flat["above_m3"], flat["above_uncertainty_m3"]) == pytest.approx((2000, 200), rel=0.005)
    assert flat["below_uncertainty_m3"] == 0
    true_m3 = 20 * 7 * math.sqrt(math.pi)
    for middle in (0, 4, 10):
        ridge = total(lambda x, y, at=middle: np.exp(-(((x - at) / 7) ** 2)), 20, 0)
        error_m3 = abs(ridge["above_m3"] - true_m3)
        assert error_m3 > 30 and ridge["above_uncertainty_m3"] == pytest.approx(error_m3, abs=1)


def test_a_jobs_reservoir_ends_at_its_shore_and_agrees_with_its_lake_map(tmp_path):
    """The boat also sounded 4 m beyond a shore of 40 by 30 m, whose sides are all dams."""
    x, y = (each.ravel() for each in np.meshgrid(np.arange(-24, 24.0), np.arange(-14, 15.0, 4)))
    places = shapely.get_coordinates(GARDA.in_degrees(shapely.MultiPoint(np.column_stack([x, y]))))
    rows = (f"{lat:.8f},{lon:.8f},{3 + at % 2 / 500}" for at, (lon, lat) in enumerate(places))
    (table := tmp_path / "t.csv").write_text("\n".join(["lat,lon,depth_m", *rows]))
    shore = write_shapes(tmp_path / "s.geojson", shapely.box(-20, -15, 20, 15))
    project = SurveyProject([table])
    project.set_section("export", {"open_shore": "all"})
    project.set_section("sheet", {"title": "Mill Pond", "client": "The town"})
    settings = Settings(cell_m=1, water_level_m=312 * 0.3048)
    write_job(SavedJob.of(project, settings), job := tmp_path / "a.rsjob")
    result = rossurface.capacity(job, shore=shore, units="ft", out="c.pdf")
    full = result.figures["stages"][-1]
    assert (full["area_m2"], full["capacity_m3"]) == pytest.approx((1200, 3601), rel=0.001)
    words = subprocess.check_output(["pdftotext", "c.pdf", "-"], text=True)
    for expected in ("Mill Pond", "The town", "water stood at 312.00 ft", "2.92 ±", "Page 1 of 1"):
        assert expected in words

    flags = "--shore s.geojson --units ft --out lake.tif"
    assert "holds 2.92 acre-ft" in CliRunner().invoke(main, f"process a.rsjob {flags}").stdout
    assert "outside its shore" in rossurface.capacity("lake.tif").warnings[0]


def test_exported_depths_can_count_from_chart_datum(tmp_path):
    rows = (
        f"{45.5 + at // 9 / 1e5},{10.65 + at % 9 / 1e5},{4.6 + at % 2 / 500}" for at in range(81)
    )
    (tmp_path / "t.csv").write_text("\n".join(["lat,lon,depth_m", *rows]))
    command = "process t.csv --depth-level 0 --out a.tif --out a.dxf"
    assert "--water-level" in CliRunner().invoke(main, command).stderr
    assert CliRunner().invoke(main, f"{command} --water-level 0.6").exit_code == 0
    with rasterio.open("a.tif") as raster:
        bands = dict(zip(raster.descriptions, raster.read(masked=True), strict=True))
    assert (bands["depth"].mean(), bands["elevation"].mean()) == pytest.approx((4, -4), abs=0.01)
    assert "depths below that datum" in (tmp_path / "a.dxf").read_text("utf-8")


def test_a_section_along_a_drawn_line_has_true_distances_and_tells_its_gaps(tmp_path):
    def ground(x, y):
        return np.where(np.abs(x - 15) < 5, np.nan, x / 10)

    surface = write_ground(tmp_path / "a.tif", ground, 0.5, "EPSG:3857")
    line = write_shapes(tmp_path / "l.geojson", shapely.LineString([(0, 0), (40, 0), (40, 30)]))
    result = rossurface.sections(surface, line=line.read_text(), level=3)
    (section,) = result.figures["sections"]
    assert section["offsets_m"][-1] == pytest.approx(70, abs=0.01)
    assert section["above_m2"] == pytest.approx(5 + 30, rel=0.005)
    assert section["no_data_m"] == pytest.approx(10, abs=0.5)
    assert "1 of the 1 sections cross ground with no data" in result.warnings[0]
    in_feet = rossurface.sections(surface, line=line, interval=100, units="ft").figures["sections"]
    assert [each["name"] for each in in_feet] == ["0+00", "1+00", "2+00", "2+29.7"]
    for flags, cause in ({}, "--line"), ({"line": line, "interval": 0.1}, "over 500 sections"):
        with pytest.raises(RosSurfaceError, match=cause):
            rossurface.sections(surface, **flags)
