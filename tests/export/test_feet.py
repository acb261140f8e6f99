"""Exports in feet, their vertical CRS, and everything that reads them back."""

import json
import re
from dataclasses import replace
from pathlib import Path

import laspy
import numpy as np
import pytest
import rasterio
import shapely
from click.testing import CliRunner
from pyproj import CRS, Transformer
from rasterio.transform import Affine

import rossurface
from benchmarks.basins import survey_of
from rossurface_plugin.cli import main
from rossurface_plugin.errors import ExportError, SettingError
from rossurface_plugin.events import ELLIPSOID
from rossurface_plugin.export import export_survey
from rossurface_plugin.export.local_crs import crs_choices_at
from rossurface_plugin.export.vertical_crs import vertical_crs
from rossurface_plugin.job import SavedJob, write_job
from rossurface_plugin.quality.exported import geotiff_inputs
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.export import ExportSettings
from rossurface_plugin.sources.reference import Reference
from rossurface_plugin.survey.areas import make_area
from rossurface_plugin.survey.planning.heights import HeightFile
from rossurface_plugin.units import FOOT, METRE
from rossurface_plugin.water import geoid_of
from support.exports import read_contours, read_ply, read_xyz
from support.jobs import TO_DEGREES, write_site

RALEIGH, UTM, LEVEL = (710_000.0, 3_960_000.0), "EPSG:32617", 65.0
US_FT = 1200 / 3937


def bed(x, y):
    return 55 + 0.1 * (x - RALEIGH[0]) - 0.05 * (y - RALEIGH[1])


@pytest.fixture(scope="module")
def survey():
    x, y = np.mgrid[-20:20, -20:20].reshape(2, -1) + 0.5
    points = np.column_stack([x, y, bed(x + RALEIGH[0], y + RALEIGH[1])])
    return survey_of(points, level=LEVEL, middle=RALEIGH, epsg=32617)


def export(survey, path, **choices):
    return export_survey(survey, [path], ExportSettings(**choices)).paths[0]


def true_heights_m(crs, x, y):
    return bed(*Transformer.from_crs(crs, UTM, always_xy=True).transform(x, y))


CASES = [
    ({"out_crs": "EPSG:2264"}, US_FT, "us-ft"),
    ({"out_crs": "EPSG:2264", "units": "m"}, 1, "m"),
    ({"units": "ft"}, 0.3048, "ft"),
    ({"out_crs": "EPSG:4326"}, 1, "m"),
    ({"vertical_crs": "EPSG:6360"}, US_FT, "us-ft"),
]


@pytest.mark.parametrize(("choices", "unit_m", "key"), CASES)
def test_heights_follow_the_crs_unless_the_units_are_given(tmp_path, survey, choices, unit_m, key):
    tags, cells = read_xyz(export(survey, tmp_path / "a.xyz", **choices))
    truth_m = true_heights_m(tags["crs"], cells["x"], cells["y"])
    assert cells["z"] * unit_m == pytest.approx(truth_m, abs=0.001)
    assert cells["depth"] * unit_m == pytest.approx(LEVEL - truth_m, abs=0.001)
    assert (tags["HEIGHT_UNIT"], tags["WATER_LEVEL_M"]) == (key, "65.000")
    assert tags["VERTICAL_REFERENCE"].startswith("metres") == (key == "m")

    cloud = laspy.read(export(survey, tmp_path / "a.laz", **choices))
    axes = cloud.header.parse_crs().axis_info
    assert (axes[2].unit_conversion_factor if axes[2:] else 1) == pytest.approx(unit_m, rel=1e-9)
    assert np.array(cloud.z) == pytest.approx(cells["z"], abs=0.0011)
    vertices = read_ply(export(survey, tmp_path / "a.ply", **choices), "filled")[0]
    assert np.sort(vertices[:, 2]) == pytest.approx(np.sort(cells["z"]), abs=0.001)

    lines, fields = read_contours(
        export(survey, tmp_path / "a.gpkg", contour_interval=2, **choices)
    )
    assert set(fields["depth"] % 2) == {0}
    for line, depth, z in zip(lines, fields["depth"], fields["elevation"], strict=True):
        truth_m = true_heights_m(tags["crs"], *shapely.get_coordinates(line).T)
        assert truth_m == pytest.approx(LEVEL - depth * unit_m, abs=0.001)
        assert truth_m == pytest.approx(z * unit_m, abs=0.001)


@pytest.mark.parametrize("choices", [{"units": "ft"}, CASES[0][0], CASES[4][0]])
def test_a_geotiff_in_feet_reads_back_as_the_one_in_metres(tmp_path, survey, choices):
    metric, feet = export(survey, tmp_path / "m.tif"), export(survey, tmp_path / "f.tif", **choices)
    with rasterio.open(feet) as raster:
        depths = raster.read(raster.descriptions.index("depth") + 1, masked=True)
        assert depths.mean() == pytest.approx(10 / 0.3048, abs=0.02)
        assert raster.units[0] in ("ft", "US survey foot")
    assert ' ft"' in (tmp_path / "f.qml").read_text()

    def figures(command):
        result = CliRunner().invoke(main, [*map(str, command), "--json"])
        assert not result.stderr
        return json.loads(result.stdout)

    for one, other in ((metric, feet), (feet, metric)):
        errors = figures(["compare", one, "--reference", other])["measured"]
        assert errors["p95_m"] < 0.075  # the slope over half a cell
    key = next(iter(survey.surface.tiles))
    with Reference(str(feet)) as reference:
        apart = reference.heights(survey.crs, 1.0, key) - survey.surface.band("elevation", key)
    assert np.nanmedian(np.abs(apart)) < 0.075
    box = shapely.box(RALEIGH[0] - 10, RALEIGH[1] - 10, RALEIGH[0] + 50, RALEIGH[1] + 10)
    assert np.nanmax(HeightFile(feet).read(box, UTM).heights) < 58
    area = {"type": "Feature", "geometry": make_area("A", box, UTM).shape.__geo_interface__}
    (tmp_path / "a.geojson").write_text(json.dumps(area))
    (covered,) = figures(["coverage", feet, tmp_path / "a.geojson"])["areas"]
    assert covered["measured"] == pytest.approx(0.5, abs=0.02)
    if "out_crs" not in choices:
        with geotiff_inputs(feet, {}) as inputs:
            read = inputs.cells.read(["elevation", "highest", "count"], key)
            assert (inputs.vertical_reference, inputs.crs) == ("metres above a mark", survey.crs)
        own = survey.surface.read(["elevation", "highest", "count"], key)
        assert read == pytest.approx(own, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("suffix", [".laz", ".xyz", ".csv"])
def test_points_in_feet_are_read_back_in_metres(tmp_path, survey, suffix):
    path = export(survey, tmp_path / f"a{suffix}", out_crs="EPSG:2264", vertical_crs="EPSG:5703")
    result = rossurface.process(path, cell=2)
    assert np.nanmean(result.grid().values) == pytest.approx(55, abs=0.1)
    assert read_xyz(result.write(tmp_path / "again.xyz")[0])[0]["VERTICAL_CRS"] == "EPSG:5703"


@pytest.mark.parametrize(("code", "expected"), [("3855", 3855), ("4979", None), (None, None)])
def test_a_geoid_grid_may_name_its_vertical_crs(tmp_path, code, expected):
    grid = Affine(1, 0, 8, 0, -1, 47)
    with rasterio.open(
        tmp_path / "g.tif", "w", "GTiff", 3, 3, 1, "EPSG:4326", grid, "float32"
    ) as file:
        file.update_tags(**({"target_crs_epsg_code": code} if code else {}))
    geoid = geoid_of(Settings(vertical="rtk", geoid=tmp_path / "g.tif"))
    found = vertical_crs(geoid.datum_name, None, METRE)
    assert (found and found.to_epsg()) == expected


def test_a_job_keeps_its_export_settings_until_a_flag_overrides_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("lat,lon,depth (m)\n35.7,-78.6,3\n35.7001,-78.6,3\n")
    for command, expected in (
        ("a.csv --out-crs EPSG:2264 --save-job a.rsjob", ("EPSG:2264", "us-ft")),
        ("a.rsjob", ("EPSG:2264", "us-ft")),
        ("a.rsjob --units m", ("EPSG:2264", "m")),
    ):
        assert not CliRunner().invoke(main, f"process {command} --out a.xyz").exit_code
        tags = read_xyz(Path("a.xyz"))[0]
        assert (tags["crs"], tags["HEIGHT_UNIT"]) == expected
    assert read_xyz(rossurface.process("a.rsjob").write("b.xyz")[0])[0]["HEIGHT_UNIT"] == "us-ft"


@pytest.mark.parametrize(
    ("datum_name", "choices", "expected"),
    [
        ("", {"vertical_crs": "EPSG:5703"}, 5703),
        ("", {"vertical_crs": "EPSG:5703", "out_crs": "EPSG:2264"}, 6360),
        ("", {"vertical_crs": "EPSG:6358", "units": "m"}, 5703),
        ("NAVD 88", {"units": "ft"}, 8228),
        ("EPSG:3855", {}, 3855),
        ("MLLW", {}, "MLLW height (m)"),
        (ELLIPSOID, {}, "WGS 84 ellipsoidal height"),
        ("Pegelnull", {}, None),
        (None, {}, None),
    ],
)
def test_a_known_datum_is_stated(tmp_path, survey, datum_name, choices, expected):
    survey = replace(survey, datum_name=datum_name)
    with rasterio.open(export(survey, tmp_path / "a.tif", **choices)) as raster:
        of_raster = CRS(raster.crs.to_wkt())
    of_cloud = laspy.read(export(survey, tmp_path / "a.laz", **choices)).header.parse_crs()
    for crs in (of_raster, of_cloud):
        assert crs.to_2d().to_epsg() == (2264 if "out_crs" in choices else 32617)
        if expected is None:
            assert not crs.is_compound
        else:
            vertical = crs.sub_crs_list[1]
            assert expected in (vertical.name, vertical.to_epsg(100))
            assert vertical.axis_info[0].direction == "up"


def test_the_local_crss_are_offered_first():
    raleigh, london = (-78.7, 35.76), (-0.1, 51.5)
    assert "EPSG:2264" in list(crs_choices_at(*raleigh, is_vertical=False))[:12]
    assert "EPSG:6360" in crs_choices_at(*raleigh, is_vertical=True)
    in_london = crs_choices_at(*london, is_vertical=False)
    assert ("EPSG:27700" in in_london, "EPSG:2264" in in_london) == (True, False)


def test_a_geotiff_never_states_metres_for_feet(tmp_path, survey):
    path = export(replace(survey, datum_name="MLLW"), tmp_path / "a.tif", units="ft")
    with rasterio.open(path) as raster:
        assert not CRS(raster.crs.to_wkt()).is_compound
        assert (raster.units[0], raster.tags()["VERTICAL_CRS"]) == ("ft", "MLLW height (ft)")


@pytest.mark.parametrize(
    ("metric", "imperial"),
    [
        ("12 cells of 0.5 m · 1.20 ha", "12 cells of 1.6 ft · 3.0 acres"),
        ("from 1.00 to −2.50 m, at 1500 m/s", "from 3.3 to -8.2 ft, at 1500 m/s"),
        ("holds 1,000 m³ in 20 m², 5 min away", "holds 1,308 yd³ in 220 ft², 5 min away"),
        ("Heights: metres in lot 5 m.csv", "Heights: feet in lot 5 m.csv"),
        ("3.2 km · 4.0 cm · 2 × 30 m · EGM96 m", "2.0 mi · 0.13 ft · 6.6 × 98 ft · EGM96 m"),
        (f"at {312 * 0.3048:.3f} m, up to {2 * 0.3048006:g} m", "at 312.00 ft, up to 2.00 ft"),
    ],
)
def test_a_sentence_is_restated(metric, imperial):
    assert FOOT.restate(metric) == imperial
    assert METRE.restate(metric) == metric


def test_names_paths_and_quoted_text_stay_as_they_are():
    names = ["Berth 12 m", "Berth 12 m by 3 m", "dredged to 5 m (2).csv"]
    for text in (*names, "/data/Berth 9 m/a b.csv", r"C:\Berth 9 m\a.tif", "'depth 2 m'"):
        assert FOOT.restate(f"In {text}: 3.048 m.", names) == f"In {text}: 10.00 ft."
    assert FOOT.restate("/sonar's beam is 3.048 m off. See a.csv").count("10.00 ft") == 1


def test_a_report_in_feet_keeps_names_and_converts_exact_values(tmp_path):
    table, _ = write_site(tmp_path)
    project = SurveyProject([table.rename(tmp_path / "to 5 m deep.csv")])
    project.set_section("export", {"out_crs": "+proj=utm +zone=32 +datum=WGS84 +units=ft"})
    settings = Settings(cell_m=1, order="2", draft_m=0.3048, crs="EPSG:32632")
    write_job(SavedJob.of(project, settings), job := tmp_path / "a.rsjob")

    def area(name, west):
        corners = shapely.box(600_000 + west, 5_040_000, 600_010 + west, 5_040_010).exterior.coords
        shape = {"type": "Polygon", "coordinates": [[TO_DEGREES(*each) for each in corners]]}
        return {"type": "Feature", "properties": {"name": name}, "geometry": shape}

    areas = {"type": "FeatureCollection", "features": [area("A", 0), area("Berth 12 m", 20)]}
    (tmp_path / "a.geojson").write_text(json.dumps(areas))
    flags = f"--area={tmp_path}/a.geojson", f"--out={tmp_path}/a.html"
    output = CliRunner().invoke(main, ["report", str(job), *flags], catch_exceptions=False).output
    page = (tmp_path / "a.html").read_text(encoding="utf-8").replace("\u00a0", " ")
    assert "0 % of Berth 12 m." in output and "0 % of Berth 12 m." in page
    assert "to 5 m deep.csv was read" in page
    assert "<dt>Draft (ft)</dt><dd>1</dd>" in page
    assert "Easting (m)" not in page
    east_ft = float(re.search(r"Easting \(ft\).*?<td>(\d{7})</td>", page, re.DOTALL)[1])
    assert east_ft == pytest.approx(600_025 / 0.3048, abs=17)


def test_the_datum_comes_from_the_tide_and_is_not_made_up(tmp_path):
    rows = (f"35.{7000 + n},-78.6{n % 7}e-0,3,2026-06-01T10:00:{n:02}Z" for n in range(9))
    (table := tmp_path / "a.csv").write_text("lat,lon,depth (m),time\n" + "\n".join(rows))
    (tide := tmp_path / "tide.csv").write_text(
        "Datum: NAVD88\ntime,level (m)\n2026-06-01T09:50Z,1.0\n2026-06-01T10:10Z,1.1\n"
    )
    (path,) = rossurface.process(table, tide=tide, cell=50).write(tmp_path / "a.xyz")
    assert read_xyz(path)[0]["VERTICAL_CRS"] == "EPSG:5703"
    with pytest.raises(ExportError, match="not tied"):
        rossurface.process(table, cell=50).write(path, vertical_crs="EPSG:5703")
    for wrong in ("EPSG:4326", "EPSG:2264+6360", "sea level"):
        with pytest.raises(SettingError, match="--vertical-crs"):
            ExportSettings(vertical_crs=wrong)
