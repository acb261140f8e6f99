import json
import math

import pytest

from rossurface_plugin.errors import InputError
from rossurface_plugin.events import GeodeticPosition
from rossurface_plugin.survey.missions.files import read_mission

WAYPOINTS = """QGC WPL 110
0\t1\t0\t16\t0\t0\t0\t0\t45.5\t10.65\t65.5\t1
1\t0\t2\t178\t1\t1.5\t-1\t0\t0\t0\t0\t1
2\t0\t3\t16\t0\t0\t0\t0\t45.501\t10.651\t12\t1
3\t0\t3\t20\t0\t0\t0\t0\t0\t0\t0\t1
"""


def saved(folder, text, name="mission.waypoints"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def plan_of(*items):
    return json.dumps({"fileType": "Plan", "mission": {"items": items}})


def simple(command, params, jump_id):
    return {
        "type": "SimpleItem",
        "command": command,
        "frame": 3,
        "params": params,
        "doJumpId": jump_id,
    }


@pytest.mark.parametrize(
    "text",
    [
        WAYPOINTS,
        "\ufeff" + WAYPOINTS.replace("\n", "\r\n\r\n"),
        WAYPOINTS.replace("\t", "  ") + "# the end",
        WAYPOINTS.replace(".", ","),
    ],
)
def test_waypoints_are_read_however_they_were_saved(tmp_path, text):
    mission = read_mission(saved(tmp_path, text))
    assert mission.home == GeodeticPosition(45.5, 10.65, 65.5)
    assert [item.command for item in mission.items] == [178, 16, 20]
    assert mission.items[0].params == (1, 1.5, -1, 0)
    (waypoint,) = mission.waypoints
    assert (waypoint.latitude, waypoint.longitude, waypoint.altitude_m) == (45.501, 10.651, 12)


def test_version_120_has_no_home(tmp_path):
    mission = read_mission(saved(tmp_path, WAYPOINTS.replace("110", "120")))
    assert mission.home is None
    assert len(mission.waypoints) == 2


def test_a_plans_jump_goes_to_the_item_that_it_names(tmp_path):
    first = simple(16, [0, 0, 0, None, 45.5, 10.6, 5], 40)
    jump = simple(177, [40, 2, 0, 0, None, None, None], 41)
    mission = read_mission(saved(tmp_path, plan_of(first, jump), "loop.PLAN"))
    assert math.isnan(mission.items[0].params[3])
    assert mission.items[1].params[:2] == (1, 2)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.waypoints", "", "QGC WPL 110"),
        ("a.waypoints", WAYPOINTS[:-6], "line 5 .* 9 values"),
        ("a.waypoints", WAYPOINTS.replace("45.501", "north"), "line 4 .* 'north'"),
        ("a.waypoints", WAYPOINTS.replace("45.501", "145.5"), "not a latitude"),
        ("a.waypoints", WAYPOINTS.replace("\n2\t", "\n7\t"), "item 2 is due"),
        ("a.plan", "{", "not a QGroundControl plan"),
        ("a.plan", "[]", "fileType"),
        ("a.plan", '{"fileType": "Plan"}', "'mission' is missing"),
        ("a.plan", plan_of(simple(16, [0, 0], 1)), "2 parameters"),
        ("a.plan", plan_of(simple(177, [9] + [0] * 6, 1)), "jump to item 9"),
        ("a.plan", plan_of({"type": "ComplexItem", "complexItemType": "StructureScan"}), "Struct"),
    ],
)
def test_a_bad_mission_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_mission(saved(tmp_path, text, name))


def test_missions_from_other_planners(field_data):
    text = read_mission(field_data / "plans/mission.txt")
    assert len(text.numbered()) == 8
    assert text.home == GeodeticPosition(-1.140166, 36.665411, 2171)
    assert len(read_mission(field_data / "plans/copter-survey.plan").waypoints) == 8
    assert read_mission(field_data / "plans/lake.plan").items == ()
