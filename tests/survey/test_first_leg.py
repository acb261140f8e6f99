"""A mission from a file gets a safe way from where the vehicle is, and a fence around it."""

from itertools import groupby

import numpy as np
import pytest
import shapely

from rossurface_plugin.errors import UnsafeRouteError
from rossurface_plugin.events import GeodeticPosition
from rossurface_plugin.survey.missions.mission import Mission, MissionItem
from rossurface_plugin.survey.planning.fence import fence_around
from rossurface_plugin.survey.planning.first_leg import with_first_leg
from rossurface_plugin.survey.planning.planner import plan_survey
from rossurface_plugin.survey.settings import PlanSettings
from support.lakes import BAY, GARDA, point_in, random_lake, write_heights


def place(x, y):
    return GeodeticPosition(*GARDA.position(x, y), 0)


def mission_over(shape, launch, **values):
    values = {"spacing_m": 15, "direction_deg": 0, "launch": GARDA.position(*launch)} | values
    return plan_survey([GARDA.area(shape)], PlanSettings(**values)).mission


def through(*points):
    places = (GARDA.position(*each) for each in points)
    return Mission(None, tuple(MissionItem(16, latitude=a, longitude=b) for a, b in places))


@pytest.mark.parametrize("has_area", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_from_anywhere_in_a_lake_the_first_leg_keeps_to_the_water(seed, has_area):
    random = np.random.default_rng(seed)
    lake = random_lake(random)
    mission = mission_over(lake, point_in(random, lake.buffer(-3)))
    for start in (point_in(random, lake.buffer(-3)) for _ in range(3)):
        areas = [GARDA.area(lake)] * has_area
        routed, _ = with_first_leg(mission, place(*start), None, areas, PlanSettings())
        assert lake.contains(GARDA.track(routed, start))
        assert routed.items[-len(mission.items) :] == mission.items
        assert [item.command for item in routed.items[:2]] == [16, 178]


def test_a_boat_at_its_launch_point_gets_the_mission_as_it_is():
    mission = mission_over(BAY, (-20, 100))
    for areas in ([], [GARDA.area(BAY)]):
        assert with_first_leg(mission, place(-19, 100), None, areas, PlanSettings())[0] == mission


def test_a_boat_away_from_the_route_is_refused_until_the_area_is_given():
    mission, boat = through((20, 220), (20, 100)), place(280, 220)
    with pytest.raises(
        UnsafeRouteError, match=r"260 m from the first waypoint.*--area.*--from. at 45"
    ):
        with_first_leg(mission, boat, None, [], PlanSettings())
    routed, _ = with_first_leg(mission, boat, None, [GARDA.area(BAY)], PlanSettings())
    assert BAY.contains(GARDA.track(routed, (280, 220)))


@pytest.mark.parametrize("points", [[(100, 50), (200, 50)], [(20, 220), (115, 220), (280, 220)]])
def test_a_mission_that_crosses_the_land_of_its_area_is_not_sent(points):
    with pytest.raises(UnsafeRouteError, match=r"crosses land .* waypoint 2"):
        with_first_leg(through(*points), place(*points[0]), None, [GARDA.area(BAY)], PlanSettings())


def test_a_flight_that_follows_the_ground_is_sent_only_at_its_own_launch_point(tmp_path):
    write_heights(tmp_path / "dem.tif", lambda x, _: x / 5)
    flight = mission_over(BAY, (20, 20), vehicle="aircraft", depths=str(tmp_path / "dem.tif"))
    here, there, settings = place(22, 20), place(-80, 20), PlanSettings(vehicle="aircraft")
    routed, _ = with_first_leg(flight, here, here, [], settings)
    assert (routed.items[0].longitude, routed.items[1:]) == (here.longitude, flight.items[1:])
    for position, home in ((there, there), (here, there)):
        with pytest.raises(UnsafeRouteError, match=r"plan again with Launch point .--launch"):
            with_first_leg(flight, position, home, [GARDA.area(BAY)], settings)


def enclosed_by(fence):
    """Read as an autopilot does: each corner says how many its polygon has."""
    items, rings = list(fence.items), []
    while items:
        corners, items = items[: int(items[0].params[0])], items[int(items[0].params[0]) :]
        ((command, _),) = groupby(corners, lambda item: item.command)
        rings.append((command, GARDA.in_metres([(n.longitude, n.latitude) for n in corners])))
    assert [command for command, _ in rings] == [5001] + [5002] * (len(rings) - 1)
    return shapely.Polygon(rings[0][1], [ring for _, ring in rings[1:]])


def test_the_fence_of_a_plain_area_is_that_area():
    fence = fence_around([GARDA.area(BAY)], mission_over(BAY, (20, 20)), place(20, 20), None)
    assert enclosed_by(fence).hausdorff_distance(BAY) < 0.1


@pytest.mark.parametrize("seed", range(6))
def test_a_fence_fits_an_autopilot_and_holds_the_route_the_vehicle_and_its_home(seed):
    random = np.random.default_rng(seed)
    lake = random_lake(random, corners=30)
    launch, home = point_in(random, lake.buffer(12) - lake), point_in(random, lake.buffer(30))
    mission = mission_over(lake, launch, spacing_m=30, overshoot_m=5 * (seed % 2))
    fence = fence_around([GARDA.area(lake)], mission, place(*launch), place(*home))
    inside = enclosed_by(fence)
    assert len(fence.items) <= 70
    assert inside.contains(GARDA.track(mission, launch).buffer(1.5))
    assert inside.contains(shapely.Point(home))
    assert lake.buffer(fence.outside_m + 0.5).contains(inside)
    assert inside.area < 1.2 * lake.area
