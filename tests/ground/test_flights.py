"""Simulated flights over the quarry, whose ground and stockpile are known exactly."""

import math
from pathlib import Path

import numpy as np
import pytest
import shapely
from pyproj import Transformer

from rossurface_plugin import api
from rossurface_plugin.engine import Engine
from rossurface_plugin.export import export_survey
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.simulator.scenes import open_scene
from rossurface_plugin.simulator.scenes.quarry import (
    SHED,
    STOCKPILE_HEIGHT_M,
    STOCKPILE_LENGTH_M,
    STOCKPILE_RADIUS_M,
)
from rossurface_plugin.sources import FileSource
from rossurface_plugin.survey.areas import make_area
from rossurface_plugin.survey.coverage.gaps import Gaps
from rossurface_plugin.survey.coverage.surface_files import read_tally
from support.woods import write_outline_of_the_stockpile

SCENE = open_scene("quarry")
FLAGS = {"lever": "0.05,0,0.12", "time": "stamp"}
SETTINGS = Settings(lever_frd=FLAGS["lever"], time="stamp", ground="on")


@pytest.fixture(scope="module")
def flight(tmp_path_factory):
    scenario = Scenario(scene="quarry", area=(-25, -12, 25, 12), spacing_m=20, lidar_points=2500)
    made = record(scenario, tmp_path_factory.mktemp("quarry") / "flight")
    return made.bag, made.tlog


@pytest.fixture(scope="module")
def surface(flight, tmp_path_factory):
    result = api.process(*flight, ground="on", cell=0.5, **FLAGS)
    return result, result.write(tmp_path_factory.mktemp("out") / "ground.tif")[0]


def errors(crs, x, y, heights):
    east, north = Transformer.from_crs(crs, SCENE.site.crs, always_xy=True).transform(x, y)
    is_near = (abs(east) < 38) & (abs(north) < 30)
    truth = SCENE.site.zero.altitude_m + SCENE.bare_heights(east[is_near], north[is_near])
    return heights[is_near] - truth


def errors_of_cells(engine):
    surface, cells = engine.surface, []
    for key in surface.tiles:
        heights = surface.band("elevation", key)
        north, east = np.nonzero(np.isfinite(heights))
        places = (np.column_stack([east, north]) + np.multiply(key, 32) + 0.5) * surface.cell_m
        cells.append(np.column_stack([places, heights[north, east]]))
    return errors(engine.crs, *np.concatenate(cells).T)


def test_the_stockpiles_volume_among_trees_is_within_two_per_cent(surface, tmp_path):
    radius_m, height_m = STOCKPILE_RADIUS_M, STOCKPILE_HEIGHT_M
    true_m3 = math.pi * radius_m**2 * height_m / 3 + radius_m * height_m * STOCKPILE_LENGTH_M
    outline = write_outline_of_the_stockpile(tmp_path / "pile.geojson")
    figures = api.volume(surface[1], area=outline).figures
    assert figures["areas"][0]["above_m3"] == pytest.approx(true_m3, rel=0.02)


@pytest.mark.parametrize("name", ["quarry-control.csv", "quarry-points.csv"])
def test_the_tutorials_points_lie_on_the_true_ground(name):
    table = Path(__file__).parents[2] / "docs" / "samples" / name
    latitudes, longitudes, heights = np.loadtxt(
        table, delimiter=",", skiprows=1, usecols=(1, 2, 3)
    ).T
    to_scene = Transformer.from_crs(4326, SCENE.site.crs, always_xy=True)
    truth = SCENE.site.zero.altitude_m + SCENE.bare_heights(
        *to_scene.transform(longitudes, latitudes)
    )
    np.testing.assert_allclose(heights, truth, atol=0.002)


def test_the_surface_is_the_bare_ground_also_under_the_shed(surface):
    grid, above = surface[0].grid(), surface[0].grid("above_ground").values
    rows, columns = np.indices(grid.values.shape).reshape(2, -1) + 0.5
    found = errors(grid.crs, *grid.transform * (columns, rows), grid.values.ravel())
    assert np.mean(np.isfinite(found)) > 0.99
    assert np.sqrt(np.nanmean(found**2)) < 0.06 and np.nanmax(abs(found)) < 1
    assert 10 < np.nanmax(above) < 16


def test_the_shed_is_a_gap_in_the_coverage_of_the_ground(surface):
    yard = shapely.Point(SHED).buffer(12)
    tally = read_tally(surface[1], [area := make_area("yard", yard, SCENE.site.crs.to_wkt())])
    gaps = Gaps(area.shape_in(tally.crs), tally, tally.fill_cells + 1)
    gaps.update_blocks(tally.blocks)
    assert 0.8 < gaps.area_m2 / (14 * 9) < 1.5


def test_the_quick_ground_drops_the_trees_as_the_flight_goes_on(flight, tmp_path):
    engine = Engine(SETTINGS)
    engine.run(FileSource(flight, SETTINGS))
    found, status = errors_of_cells(engine), engine.status()
    assert len(found) > 20_000 and np.mean(abs(found) > 0.5) < 0.002
    assert status.is_provisional and 0.8 < status.ground.reached_share < 1
    (warning,) = export_survey(engine.survey(), [tmp_path / "quick.tif"]).warnings
    assert "only the quick ground" in warning


def test_a_scanners_returns_through_the_leaves_are_not_dropped_as_spikes(tmp_path):
    scenario = Scenario(scene="quarry", sensor="scan", area=(-40, 25, -39, 60), cruise_m_s=4)
    made, engine = record(scenario, tmp_path / "flight"), Engine(SETTINGS)
    engine.run(FileSource([made.bag, made.tlog], SETTINGS))
    points = engine.status().points
    assert points[PointStatus.SPIKE] == 0 and points[PointStatus.ABOVE_GROUND] > 5000
    assert points[PointStatus.KEPT] > 5000 and points[PointStatus.LOW_NOISE] < 10
