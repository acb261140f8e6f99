"""The ground of LAS files: by the filter, by their own classes, and as the editor changes it."""

import laspy
import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from click.testing import CliRunner

from rossurface_plugin import api
from rossurface_plugin.cli import main
from rossurface_plugin.editor.corridor import Corridor
from rossurface_plugin.editor.side_view import Mark
from rossurface_plugin.editor.slices import slice_of
from rossurface_plugin.editor.survey_lines import SurveyLines
from rossurface_plugin.edits import Action, Edit, EditHistory, PingSpan
from rossurface_plugin.engine import BATCH_POINTS, Engine
from rossurface_plugin.engine.diagnostics.clearance import _clearance_m
from rossurface_plugin.errors import InputError
from rossurface_plugin.export.placed_points import writing_points
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.survey.planning.heights import HeightFile
from support import woods
from support.outings import assert_same
from support.woods import X, Y, ground_m, write_cloud


def process(folder, *words):
    outs = ["--out", folder / "out.tif", "--placed-points", folder / "points.laz"]
    done = CliRunner().invoke(main, list(map(str, ["process", *words, *outs])))
    assert done.exit_code == 0, done.output
    return done.output, np.asarray(laspy.read(folder / "points.laz").classification)


def errors(grid):
    rows, columns = np.nonzero(np.isfinite(grid.values))
    return grid.values[rows, columns] - ground_m(*grid.transform * (columns + 0.5, rows + 0.5))


def test_the_export_has_the_ground_the_top_and_every_return(tmp_path):
    x, y, z, truth = woods.returns()
    z[stray := np.argmax(truth == woods.GROUND)] -= 5
    said, classes = process(tmp_path, write_cloud(tmp_path / "a.laz", x, y, z), "--ground", "on")
    expected = np.where(truth == woods.GROUND, 2, 1)
    expected[stray] = 7
    np.testing.assert_array_equal(classes, expected)
    assert f"{np.sum(expected == 1):,} above ground, 1 low noise" in said

    with rasterio.open(tmp_path / "out.tif") as raster:
        places = [(X + 38.1, Y + 30.1), (X + 9.1, Y + 30.1), (X + 55.1, Y + 8.1)]
        barn, wood, field = (
            dict(zip(raster.descriptions, each, strict=True)) for each in raster.sample(places)
        )
        assert raster.tags()["GROUND"] == "by the ground filter"
    for place, cell in zip(places, (barn, wood, field), strict=True):
        assert cell["elevation"] == pytest.approx(ground_m(*place), abs=0.04)
        assert cell["top"] - cell["elevation"] == pytest.approx(cell["above_ground"], abs=1e-3)
    assert (barn["filled"], barn["count"], field["above_ground"]) == (1, 0, 0)
    assert barn["above_ground"] == pytest.approx(woods.BARN_M, abs=0.05)
    assert 0 < barn["uncertainty"] < 5


def test_spot_heights_and_contours_are_the_grounds_and_not_those_of_tufts_of_grass(tmp_path):
    x, y, z, _ = woods.returns()
    z[::40] += 0.12
    surface = api.process(write_cloud(tmp_path / "a.laz", x, y, z), ground="on", cell=0.5)
    surface.write(tmp_path / "map.gpkg", scale=500)
    _, _, shapes, fields = pyogrio.raw.read(
        tmp_path / "map.gpkg", layer="soundings", columns=["label"]
    )
    truth = ground_m(*shapely.get_coordinates(shapely.from_wkb(shapes)).T)
    found = fields[0].astype(float) - truth
    assert (
        len(found) > 20 and abs(found.mean()) < 0.02 and found.std() < 0.04
    )  # rounding gives 0.03
    contours = shapely.from_wkb(pyogrio.raw.read(tmp_path / "map.gpkg", layer="contours")[2])
    assert len(contours) and shapely.length(contours).min() >= 1.5


def test_an_aircraft_keeps_its_height_over_the_roof_and_not_the_ground(tmp_path):
    paths = [write_cloud(tmp_path / "a.las", *woods.returns(3)[:3])]
    surface, roof_m = played(paths, EditHistory()).surface, ground_m(X + 38, Y + 30) + woods.BARN_M
    sensor = np.array([X + 38, Y + 30, roof_m + 2])
    assert _clearance_m(surface, sensor) == pytest.approx(2, abs=0.1)
    (path,) = api.process(*paths, ground="on", cell=1).write(tmp_path / "ground.tif")
    grid = HeightFile(path).read(shapely.Point(sensor[:2]).buffer(5), "EPSG:32632")
    assert grid.at(sensor[None, :2]) == pytest.approx(roof_m, abs=0.2)


def test_a_typed_fill_also_holds_under_a_roof(tmp_path):
    path = write_cloud(tmp_path / "a.las", *woods.returns(3))
    grid = api.process(path, cell=1, fill=3).grid()
    column, row = map(int, ~grid.transform * (X + 38, Y + 30))
    assert np.isnan(grid.values[row, column])


def test_a_files_own_classes_are_used_and_kept(tmp_path):
    x, y, z, truth = woods.returns(3)
    order = np.argsort(-truth, kind="stable")  # the ground comes last
    path = write_cloud(tmp_path / "a.laz", x[order], y[order], z[order], truth[order])
    said, classes = process(tmp_path, path)
    np.testing.assert_array_equal(classes, truth[order])
    assert "only its ground class" in said
    assert abs(errors(api.process(path).grid())).max() < 0.1
    everything = api.process(path, ground="off")
    assert errors(everything.grid()).max() > 8 and "top" not in everything.bands


def test_the_filter_overrules_a_files_wrong_classes(tmp_path):
    path = write_cloud(tmp_path / "a.las", *woods.returns(3)[:3], classes=woods.GROUND)
    assert abs(errors(api.process(path, ground="on").grid())).max() < 0.1


def test_a_ground_class_is_found_far_into_a_long_file(tmp_path):
    x, y, z, truth = woods.returns(70)
    classes = np.where(np.arange(len(x)) > 230_000, truth, 0)
    result = api.process(write_cloud(tmp_path / "a.laz", x, y, z, classes), cell=2)
    assert abs(errors(result.grid())).max() < 0.1


def test_a_vertical_datum_is_named_and_two_are_refused(tmp_path):
    cloud = woods.returns(1)
    one = write_cloud(tmp_path / "a.las", *cloud, crs="EPSG:32632+7837")
    other = write_cloud(tmp_path / "b.las", *cloud, crs="EPSG:32632+5709")
    assert "Heights: metres above Deutsches Haupthoehennetz 2016" in api.process(one).summary
    with pytest.raises(InputError, match=r"a\.las from Deutsches.*b\.las from Normaal"):
        api.process(one, other)


def test_a_wreck_in_a_table_of_depths_is_not_filtered(tmp_path):
    x, y = np.mgrid[:30, :30].reshape(2, -1)
    depths = np.where((abs(x - 15) < 3) & (abs(y - 15) < 3), 6, 10)
    rows = np.column_stack([9 + x * 1.3e-5, 45 + y * 9e-6, depths])
    np.savetxt(path := tmp_path / "a.csv", rows, "%.7f", ",", header="lon,lat,depth", comments="")
    result = api.process(path, ground="on", spikes="off")
    assert np.nanmin(result.grid("depth").values) == pytest.approx(6)
    assert any("was not applied to a sonar" in each for each in result.warnings)


def test_lines_that_disagree_are_warned_of_and_one_that_is_off_is_no_ground(tmp_path):
    x, y, _, _ = woods.returns(8)
    paths = [
        write_cloud(tmp_path / name, x, y, ground_m(x, y) + shift_m)
        for name, shift_m in (("good.las", 0), ("low.las", -0.8))
    ]
    assert any("0.8 m thick" in each for each in api.process(*paths, ground="on").warnings)
    off = Edit(Action.SWITCH_OFF, spans=(PingSpan("low.las", 0, len(x)),))
    assert played(paths, EditHistory((off,))).status().points_used == len(x)


def played(paths, edits, store=None, points=()):
    project, engine = SurveyProject(paths), Engine(Settings(ground="on", cell_m=1), BATCH_POINTS)
    project.set_section("edits", edits.as_section())
    if store:
        engine.keep_soundings(store)
    with writing_points(engine, points):
        project.play_into(engine)
    return engine


def test_a_class_that_is_changed_by_hand_holds_in_a_rebuild(tmp_path):
    x, y, z, truth = woods.returns(3)
    paths = [write_cloud(tmp_path / "a.las", x, y, z)]
    engine = played(paths, EditHistory(), tmp_path / "store")
    wanted = np.where(truth == woods.GROUND, 2, 1)
    for action, mark, (west, east), new_class in (
        (Action.ACCEPT, Mark.NOT_GROUND, (25, 51), 2),
        (Action.NOT_GROUND, Mark.KEPT, (52, 56), 1),
        (Action.NOISE, Mark.NOT_GROUND, (0, 9), 7),
    ):
        everywhere = Corridor(X + 30, Y + 30, 0, 100, 100)
        view = slice_of(engine, SurveyLines(engine.store.tracks), everywhere)
        across = view.dots["xyz"][:, 0] - X
        rows = np.flatnonzero((west < across) & (across < east) & (view.dots["mark"] == mark))
        engine.edit(engine.edits.then(view.edit(action, rows)))
        wanted[view.dots["ping"][rows]] = new_class
        assert len(rows) > 500

    again = played(paths, engine.edits, points=[tmp_path / "points.las"])
    np.testing.assert_array_equal(laspy.read(tmp_path / "points.las").classification, wanted)
    assert again.status().points == engine.status().points
    assert_same(again.surface, engine.surface)
    assert again.surface.cover.tiles == engine.surface.cover.tiles
    for key in again.surface.cover.tiles:
        np.testing.assert_array_equal(*(e.surface.cover.heights(key) for e in (again, engine)))
