"""An aircraft keeps its height above the ground of a DEM, between its waypoints too."""

import numpy as np
import pytest
import shapely

from rossurface_plugin.errors import SettingError, UnsafeRouteError
from rossurface_plugin.survey.planning.heights import HeightFile
from rossurface_plugin.survey.planning.infill import plan_infill
from rossurface_plugin.survey.planning.planner import plan_survey
from rossurface_plugin.survey.settings import PlanSettings
from support.lakes import GARDA, Spot, random_lake, write_heights

FIELD = shapely.box(0, 0, 200, 200)


def hill(x, y):
    return 100 + 70 * np.exp(-((x - 100) ** 2 + (y - 100) ** 2) / 50**2)


def flight(depths, launch=(0, 0), spot=GARDA, **values):
    values = {"spacing_m": 40, "direction_deg": 0, "depths": depths and str(depths)} | values
    return PlanSettings(vehicle="aircraft", launch=launch and spot.position(*launch), **values)


def clearances_m(plan, ground_at, launch=(0, 0), spot=GARDA):
    """Every half metre from the top of the take-off, in straight lines between the items."""
    items = plan.mission.waypoints
    places = spot.in_metres([(each.longitude, each.latitude) for each in items])
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(places, axis=0).T))])
    columns = *places.T, [each.altitude_m for each in items]
    x, y, up = (np.interp(np.arange(0, along[-1], 0.5), along, each) for each in columns)
    return ground_at(*launch) + up - ground_at(x, y)


@pytest.mark.parametrize("seed", range(12))
def test_over_any_terrain_the_aircraft_is_never_lower_than_its_altitude(tmp_path, seed):
    random = np.random.default_rng(seed)
    spot = Spot(random.uniform(-70, 70), 179.9995 if seed == 0 else random.uniform(-170, 170))
    hills = random.uniform((-250, -250, 10, -60), (250, 250, 90, 120), (8, 4))

    def terrain(x, y):
        rolling = sum(up * np.exp(-((x - a) ** 2 + (y - b) ** 2) / r**2) for a, b, r, up in hills)
        masts = 50 * (random.random(x.shape) < 0.0005)
        return 900 + rolling + masts + 40 * (x + y > hills[0, 0])  # and a cliff

    crs, cell_m = [None, 4326, 3857][seed % 3], random.choice([2, 8, 30])
    ground_at = write_heights(tmp_path / "dem.tif", terrain, cell_m, spot=spot, crs=crs)
    field, launch = random_lake(random), tuple(random.uniform(-280, 280, 2))
    settings = flight(tmp_path / "dem.tif", launch, spot, altitude_m=random.uniform(10, 60))
    areas, gaps = [spot.area(field)], [field & shapely.box(-80, -80, 80, 80)]
    for plan in (plan_survey(areas, settings), plan_infill(areas, gaps, spot.crs, settings)):
        assert clearances_m(plan, ground_at, launch, spot).min() >= settings.altitude_m - 0.01
        assert all(each.altitude_m for each in plan.mission.waypoints)


def test_the_aircraft_comes_down_again_behind_a_hill_with_few_waypoints(tmp_path):
    ground_at = write_heights(tmp_path / "dem.tif", hill)
    plan = plan_survey([GARDA.area(FIELD)], flight(tmp_path / "dem.tif"))
    clearances = clearances_m(plan, ground_at)
    assert 40 <= clearances.min() < 42
    assert np.median(clearances) < 48
    assert clearances.max() < 65
    assert len(plan.mission.waypoints) < 40
    assert "return altitude" in plan.warnings[0]


def test_the_aircraft_follows_neither_a_sea_bed_nor_an_undeclared_void_down(tmp_path):
    write_heights(tmp_path / "coast.tif", lambda x, _: 5 - x / 2)
    plan = plan_survey([GARDA.area(FIELD)], flight(tmp_path / "coast.tif"))
    assert min(each.altitude_m for each in plan.mission.waypoints) == pytest.approx(35, abs=1)
    write_heights(tmp_path / "void.tif", lambda x, _: np.where(x > 100, -9999, 500))
    with pytest.raises(UnsafeRouteError, match="no heights under the route"):
        plan_survey([GARDA.area(FIELD)], flight(tmp_path / "void.tif"))


def test_an_infill_follows_its_own_surface_where_there_is_no_dem(tmp_path):
    gap = shapely.box(90, 90, 110, 110)
    ground_at = write_heights(tmp_path / "truth.tif", hill)
    write_heights(
        tmp_path / "a.tif",
        lambda x, y: np.where(shapely.contains_xy(gap, x, y), np.nan, hill(x, y)),
    )
    surface = HeightFile(tmp_path / "a.tif")
    plan = plan_infill([GARDA.area(FIELD)], [gap], GARDA.crs, flight(None), surface=surface)
    assert clearances_m(plan, ground_at).min() > 36


@pytest.mark.parametrize(
    ("values", "error", "remedy"),
    [
        ({"launch": None, "level_m": 100}, UnsafeRouteError, "--launch"),
        ({"launch": (-500, 0), "level_m": 100}, UnsafeRouteError, "no heights under the route"),
        ({"level_m": 160}, SettingError, "launch point lies at 100.0 m"),
    ],
)
def test_a_flight_whose_clearance_is_unknown_is_refused(tmp_path, values, error, remedy):
    write_heights(tmp_path / "dem.tif", hill)
    with pytest.raises(error, match=remedy):
        plan_survey([GARDA.area(FIELD)], flight(tmp_path / "dem.tif", **values))
