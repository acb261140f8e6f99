"""Land that only another polygon, a fence or a mended ring tells of."""

import json

import pytest
import shapely

from rossurface_plugin.survey.area_files import read_areas
from rossurface_plugin.survey.areas import to_survey
from rossurface_plugin.survey.planning.planner import plan_survey
from rossurface_plugin.survey.settings import PlanSettings
from support.lakes import Spot

SPOT = Spot(45.5, 10.65)
ISLAND = shapely.box(80, 40, 140, 100)
LAKE = shapely.box(0, 0, 220, 140)


def planned(path, only=(), **values):
    settings = PlanSettings(spacing_m=15, direction_deg=0, **values)
    plan = plan_survey(to_survey(read_areas(path, only)), settings)
    return shapely.LineString(SPOT.in_metres([p for run in plan.runs for p in run.points])), plan


@pytest.mark.parametrize("only", [(), ("Zone",)])
@pytest.mark.parametrize("west", [50, 110])
def test_a_polygon_drawn_over_the_island_of_another_does_not_flood_it(tmp_path, only, west):
    zone = shapely.box(west, 20, 260, 120)
    SPOT.write_geojson(tmp_path / "a.geojson", Lake=LAKE - ISLAND, Zone=zone)
    route, _ = planned(tmp_path / "a.geojson", only, overshoot_m=5)
    assert route.distance(ISLAND) >= 2


@pytest.mark.parametrize("only", [(), ("Lake",), ("Lake", "Isle")])
@pytest.mark.parametrize("island", [ISLAND, shapely.box(80, 0, 140, 100)])
def test_an_island_drawn_as_its_own_polygon_is_land(tmp_path, only, island):
    path = SPOT.write_geojson(tmp_path / "a.geojson", Isle=island, Lake=LAKE)
    assert planned(path, only)[0].distance(island) >= 2
    (lake,) = to_survey(read_areas(path))
    assert lake.area_m2 == pytest.approx((LAKE - island).area, rel=1e-4)
    assert lake.repair.startswith("Isle lies within Lake, so it is treated as an island")


def test_an_island_drawn_as_a_part_of_its_lake_is_land(tmp_path):
    path = SPOT.write_geojson(tmp_path / "a.geojson", Lake=shapely.MultiPolygon([LAKE, ISLAND]))
    assert planned(path)[0].distance(ISLAND) >= 2


@pytest.mark.parametrize(("role", "names"), [("water", 2), ("Keep out", 1), ("island", 1)])
def test_a_role_says_what_a_polygon_within_another_is(tmp_path, role, names):
    path = SPOT.write_geojson(tmp_path / "a.geojson", Lake=LAKE, Zone=ISLAND)
    path.write_text(path.read_text().replace('"Zone"', f'"Zone", "survey_role": "{role}"'))
    areas = to_survey(read_areas(path))
    assert (len(areas), areas[0].repair) == (names, "")
    assert planned(path)[0].intersects(ISLAND) == (role == "water")


def test_a_zone_that_is_chosen_alone_is_surveyed_and_so_is_a_pond_on_an_island(tmp_path):
    SPOT.write_geojson(tmp_path / "a.geojson", Lake=LAKE, Zone=ISLAND)
    assert ISLAND.contains(planned(tmp_path / "a.geojson", ["Zone"])[0])
    SPOT.write_geojson(tmp_path / "b.geojson", Lake=LAKE - ISLAND, Pond=ISLAND.buffer(-10))
    assert ISLAND.contains(planned(tmp_path / "b.geojson", ["Pond"])[0])


def test_an_island_drawn_across_the_shore_stays_land_and_an_overshoot_is_warned_of(tmp_path):
    across = shapely.box(80, 60, 140, 145)
    SPOT.write_geojson(
        tmp_path / "a.geojson", Lake=shapely.Polygon(LAKE.exterior, [across.exterior])
    )
    route, plan = planned(tmp_path / "a.geojson", overshoot_m=10)
    assert route.distance(across) >= 2
    assert any("up to 10 m outside the area" in each for each in plan.warnings)


def test_the_route_keeps_within_the_inclusion_fence_of_a_plan(tmp_path):
    def corners(shape):
        return [[north, east] for east, north in SPOT.area(shape).shape.exterior.coords[:-1]]

    fence = LAKE.buffer(20, join_style="mitre") - shapely.box(90, 50, 130, 200)
    items = [{"complexItemType": "survey", "polygon": corners(LAKE)}]
    fences = [{"polygon": corners(fence), "inclusion": True}]
    plan = {"fileType": "Plan", "mission": {"items": items}, "geoFence": {"polygons": fences}}
    (tmp_path / "a.plan").write_text(json.dumps(plan))
    assert fence.buffer(-2).contains(planned(tmp_path / "a.plan")[0])
