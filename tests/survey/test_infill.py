import math

import numpy as np
import pytest
import shapely

from rossurface_plugin.errors import InputError
from rossurface_plugin.survey.planning.infill import plan_infill
from rossurface_plugin.survey.settings import PlanSettings
from support.lakes import BAY, GARDA, Spot, point_in, random_lake

SWATH_M = 20 * math.sqrt(3)  # 120°, 10 m down


def infill(lake, gaps, start, **values):
    settings = PlanSettings(**{"go_home": False} | values)
    plan = plan_infill([GARDA.area(lake)], gaps, GARDA.crs, settings, GARDA.position(*start))
    return plan, GARDA.track(plan.mission, start)


@pytest.mark.parametrize("seed", range(12))
def test_any_gaps_are_covered_from_the_water(seed):
    random = np.random.default_rng(seed)
    lake = random_lake(random)
    spots = [shapely.Point(point_in(random, lake)) for _ in range(1 + 2 * seed)]
    gaps = shapely.union_all(shapely.buffer(spots, random.lognormal(2, 1, len(spots)))) & lake
    plan, track = infill(lake, list(shapely.get_parts(gaps)), point_in(random, lake.buffer(-4)))
    assert lake.contains(track)
    assert track.distance(lake.boundary) >= 2
    assert (gaps - track.buffer(SWATH_M / 2, cap_style="flat")).area < 0.003 * gaps.area
    assert plan.warnings == ()


def test_a_long_gap_takes_one_run_along_it_from_its_nearer_end():
    strip = shapely.LineString([(30, 30), (90, 190)]).buffer(4, cap_style="flat")
    plan, track = infill(BAY, [strip], (95, 220))
    assert len(plan.mission.waypoints) == 3  # the start, and the ends of the run
    assert track.length == pytest.approx(math.hypot(5, 30) + math.hypot(60, 160) + 3, abs=1)


def test_gaps_on_the_way_to_another_cost_nothing():
    gaps = [
        shapely.Point(x, 20 + 4 * (-1) ** n).buffer(2) for n, x in enumerate(range(50, 280, 40))
    ]
    _, track = infill(BAY, gaps, (10, 20))
    assert track.length < 250


def test_the_way_to_a_gap_and_home_goes_round_the_land():
    gap = shapely.box(240, 200, 250, 210)
    _, track = infill(BAY, [gap], (20, 220), go_home=True, launch=GARDA.position(150, 10))
    assert BAY.contains(track)
    assert math.dist(track.coords[-1], (150, 10)) < 0.02


def test_what_cannot_be_filled_is_said():
    with pytest.raises(InputError, match="no gaps"):
        infill(BAY, [], (50, 50))
    with pytest.raises(InputError, match="too near the shore"):
        infill(BAY, [shapely.box(0, 100, 5, 120)], (50, 50), margin_m=25)
    plan, _ = infill(BAY, [shapely.box(0, 100, 40, 120)], (50, 50), margin_m=25)
    assert "too near the shore to be reached" in plan.warnings[0]


def test_a_gap_just_beyond_the_end_of_another_gaps_run_is_passed_abeam():
    spot, lake = Spot(45.5, 10.65), shapely.box(0, 0, 200, 100)
    gaps = [shapely.box(100, 45, 150, 55), shapely.box(88, 48, 92, 52)]
    settings = PlanSettings(spacing_m=20, go_home=False, launch=spot.position(190, 50))
    plan = plan_infill([spot.area(lake)], gaps, spot.crs, settings)
    swath = spot.track(plan.mission, (190, 50)).buffer(14, cap_style="flat")
    assert all(swath.contains(gap) for gap in gaps)
