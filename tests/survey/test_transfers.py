import math
import random
import re
from dataclasses import replace
from itertools import groupby
from unittest import mock

import pytest
from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from rossurface_plugin.errors import InputError
from rossurface_plugin.events import GeodeticPosition, Home, Position
from rossurface_plugin.sources.links.mission_client import MissionClient, MissionProgress
from rossurface_plugin.survey.missions.download import Download
from rossurface_plugin.survey.missions.first_item import FirstItem
from rossurface_plugin.survey.missions.mission import Mission, MissionItem
from rossurface_plugin.survey.missions.transfer import RemoteAutopilot
from rossurface_plugin.survey.missions.upload import Upload

BOAT = RemoteAutopilot(1, 1, keeps_home=True, flies=False)
SPEED = MissionItem(178, 2, (1, 1.5, -1, 0))
POINTS = [MissionItem(16, latitude=-41.25 + n / 64, longitude=174.75) for n in range(20)]
MISSION = Mission(GeodeticPosition(-41.25, 174.75, 0), (POINTS[0], SPEED, *POINTS[1:]))
US = (253, 25)


class Vehicle:
    """ArduPilot's side of the protocol, its habits included."""

    def __init__(self, room=700, spoil=lambda item: None):
        self.items, self.count, self.next = [], 0, None
        self.current, self.knows = 9, {"COMMAND_LONG", "MISSION_SET_CURRENT"}
        self._room, self._spoil, self._asked_s, self._heard_s = room, spoil, 0, 0

    def handle_event(self, message, now_s):
        kind = message.get_type()
        if kind == "COMMAND_LONG" and message.command == mavlink.MAV_CMD_REQUEST_MESSAGE:
            return [mavlink.MAVLink_mission_current_message(self.current)]
        if kind in ("COMMAND_LONG", "MISSION_SET_CURRENT"):
            return self._set_current(kind, getattr(message, "seq", None), message)
        if kind == "MISSION_COUNT":
            if message.count > self._room:
                return self._answer(mavlink.MAV_MISSION_NO_SPACE)
            self.count, self.next, self._heard_s = message.count, 0, now_s
            del self.items[self.count :]
            return self._ask(now_s)
        if kind == "MISSION_ITEM_INT":
            return self._take(message, now_s)
        if kind == "MISSION_ACK":
            return []
        if self.next is not None:
            return self._answer(mavlink.MAV_MISSION_DENIED)
        if kind == "MISSION_REQUEST_LIST":
            return [mavlink.MAVLink_mission_count_message(*US, len(self.items))]
        return [self.items[message.seq]]

    def tick(self, now_s):
        if self.next is not None and now_s - self._heard_s > 8:
            self.next = None
            return self._answer(mavlink.MAV_MISSION_OPERATION_CANCELLED)
        return self._ask(now_s) if self.next is not None and now_s - self._asked_s > 1 else []

    def _set_current(self, kind, number, command):
        if kind in self.knows:
            self.current = int(command.param1 if number is None else number)
            self.current += self.items[self.current].command == 178  # it is no place to go to
        result = mavlink.MAV_RESULT_UNSUPPORTED * (kind not in self.knows)
        return [mavlink.MAVLink_command_ack_message(224, result)] * (number is None)

    def _take(self, item, now_s):
        if self.next is None:
            return self._answer(mavlink.MAV_MISSION_ERROR)
        if item.seq != self.next:
            return self._answer(mavlink.MAV_MISSION_INVALID_SEQUENCE)
        if refusal := self._spoil(item):
            self.next = None
            return self._answer(refusal)
        item.frame = item.frame if item.command in (16, 22) else 0
        self.items[item.seq : item.seq + 1] = [item]
        self.next, self._heard_s = item.seq + 1 if item.seq + 1 < self.count else None, now_s
        return self._answer(0) if self.next is None else self._ask(now_s)

    def _ask(self, now_s):
        self._asked_s = now_s
        return [mavlink.MAVLink_mission_request_message(*US, self.next)]

    def _answer(self, result):
        return [mavlink.MAVLink_mission_ack_message(*US, result)]


def run(transfer, vehicle, is_lost=lambda message, now_s: False, autopilot=BOAT, delay=1):
    wire, up, down = mavlink.MAVLink(None), [[]] * delay, [[]] * delay

    def carried(messages, now_s):
        kept = [each for each in messages if not is_lost(each, now_s)]
        return [wire.decode(bytearray(each.pack(wire))) for each in kept]

    transfer.start(autopilot, 0)
    for now_s in (step / 20 for step in range(12_000)):
        for message in down.pop(0):
            transfer.handle_event(message, now_s)
        up.append(carried(transfer.due(now_s), now_s))
        if transfer.outcome:
            return transfer.outcome
        answers = [each for message in up.pop(0) for each in vehicle.handle_event(message, now_s)]
        down.append(carried(answers + vehicle.tick(now_s), now_s))
    raise AssertionError("it never ended")


@pytest.mark.parametrize("seed", range(20))
def test_an_upload_gets_through_a_slow_link_that_loses_a_third(seed):
    vehicle, chance = Vehicle(), random.Random(seed)
    delay = chance.choice([1, 5, 15])
    outcome = run(Upload(MISSION), vehicle, lambda *_: chance.random() < 0.3, delay=delay)
    assert outcome.text.startswith("Uploaded 20 waypoints, and verified by reading back.")
    norths = [item.x for item in vehicle.items[1:] if item.command == 16]
    assert norths == [-412_500_000 + 156_250 * n for n in range(20)]
    assert vehicle.current == 1


def test_a_lost_last_word_and_a_break_that_the_vehicle_gives_up_on_are_survived():
    assert run(Upload(MISSION), Vehicle(), lambda m, _: m.get_type() == "MISSION_ACK").succeeded
    assert run(Upload(MISSION), Vehicle(), lambda _, now_s: 1 < now_s < 11).succeeded


def shift(item):
    item.y += 30 * (item.seq == 7)


@pytest.mark.parametrize(
    ("vehicle", "cut_s", "words"),
    [
        (Vehicle(), 1, "does not answer. The vehicle's mission is now incomplete"),
        (Vehicle(), 0, "does not answer. The vehicle's mission may now be incomplete"),
        (Vehicle(), 4, "could not be read back. The vehicle's mission may now be incomplete"),
        (Vehicle(room=9), 999, "no room for so many items. The vehicle's mission is unchanged"),
        (Vehicle(spoil=shift), 999, "item 7 reads back differently. .* is now incomplete"),
        (
            Vehicle(spoil=lambda item: 3 * (item.seq == 1)),
            99,
            "item 1: .*UNSUPPORTED. .* is now in",
        ),
        (Vehicle(spoil=lambda item: item.seq == 4), 999, "item 4: .*ERROR. .* is now incomplete"),
    ],
)
def test_a_failure_says_what_the_vehicle_is_left_with(vehicle, cut_s, words):
    outcome = run(Upload(MISSION), vehicle, lambda _, now_s: now_s >= cut_s)
    assert not outcome.succeeded
    assert re.search(words, outcome.text)


def test_a_mission_for_another_kind_of_vehicle_is_not_sent():
    vehicle, flight = Vehicle(), Mission(None, (MissionItem(22, altitude_m=30), *POINTS))
    assert "ground level" in run(Upload(MISSION), vehicle, autopilot=replace(BOAT, flies=True)).text
    assert "aircraft's" in run(Upload(flight), vehicle).text
    assert vehicle.count == 0


def test_the_first_item_is_made_current_in_the_old_way_too_or_the_upload_fails():
    old, stuck = Vehicle(), Vehicle()
    old.knows, stuck.knows = {"MISSION_SET_CURRENT"}, set()
    assert (run(Upload(MISSION), old).succeeded, old.current) == (True, 1)
    outcome = run(Upload(MISSION), stuck)
    assert not outcome.succeeded
    assert "could not be made current: it stays at item 9" in outcome.text


def test_a_speed_before_a_boats_first_waypoint_is_given_again_and_jumps_keep_their_targets():
    vehicle, jump = Vehicle(), MissionItem(177, 2, (3, 1, 0, 0))
    assert run(Upload(Mission(None, (SPEED, *POINTS[:3], jump))), vehicle).succeeded
    assert [item.command for item in vehicle.items[1:]] == [178, 16, 178, 16, 16, 177]
    assert vehicle.items[int(vehicle.items[-1].param1)].x == POINTS[1].latitude * 1e7
    assert vehicle.current == 2


def test_px4_gets_a_take_off_with_a_place_no_headings_and_its_own_jump_targets():
    points = [replace(each, altitude_m=30) for each in POINTS[:3]]
    jump = MissionItem(177, 3, (3, 1, 0, 0))
    flight = Mission(None, (MissionItem(22, altitude_m=30), *points, jump))
    vehicle, px4 = Vehicle(), RemoteAutopilot(1, 1, keeps_home=False, flies=True)
    held = run(
        Upload(flight, position=GeodeticPosition(-41.5, 174.5, 0)), vehicle, autopilot=px4
    ).mission
    takeoff, *rest, sent_jump = vehicle.items
    assert (takeoff.x, takeoff.y, vehicle.current) == (-415_000_000, 1_745_000_000, 0)
    assert all(math.isnan(item.param4) for item in (takeoff, *rest))
    assert vehicle.items[int(sent_jump.param1)].x == points[1].latitude * 1e7
    assert held.items[-1].params[0] == 3


def heartbeat(kind, autopilot, mode, is_armed=True):
    return mavlink.MAVLink_heartbeat_message(kind, autopilot, 128 * is_armed + 1, mode, 4, 3)


@pytest.mark.parametrize(
    ("beat", "state", "is_running"),
    [
        (heartbeat(11, 3, 10), mavlink.MISSION_STATE_ACTIVE, True),
        (heartbeat(11, 3, 10), None, True),
        (heartbeat(11, 3, 10), mavlink.MISSION_STATE_COMPLETE, False),
        (heartbeat(11, 3, 10, is_armed=False), mavlink.MISSION_STATE_ACTIVE, False),
        (heartbeat(11, 3, 3), None, False),  # a rover's Steering
        (heartbeat(2, 3, 3), None, True),
        (heartbeat(1, 3, 10), mavlink.MISSION_STATE_NOT_STARTED, True),  # a plane would resume
        (heartbeat(2, 12, 4 << 24 | 4 << 16), mavlink.MISSION_STATE_COMPLETE, True),
        (heartbeat(2, 12, 3 << 24 | 4 << 16), None, False),  # PX4's Hold
    ],
)
def test_whether_a_new_mission_would_take_effect_at_once(beat, state, is_running):
    assert RemoteAutopilot.of(beat, state).is_running is is_running


def test_a_real_ardurover_is_seen_to_run_and_to_hold_and_to_go_back_to_its_first_item(field_data):
    line, step, seen = MissionClient(), FirstItem([POINTS[0], SPEED, *POINTS]), []
    step.start(BOAT, 0)
    log = mavutil.mavlogfile(str(field_data / "ardupilot-sitl/upload-mid-mission.tlog"))
    while message := log.recv_match():
        if message.get_srcSystem() == 1:
            line.handle_event(message, None, 0)
            step.handle_event(message, 0)
            seen.append((bool(line._autopilot and line._autopilot.is_running), bool(step.outcome)))
    log.close()
    runs, rewound = (True, False), (False, True)
    assert [key for key, _ in groupby(seen)] == [(0, 0), runs, (0, 0), rewound, (True, True)]


def test_a_mission_is_said_to_run_or_to_be_over_only_while_the_vehicle_says_so():
    line = MissionClient()
    for state, progress in (
        (mavlink.MISSION_STATE_UNKNOWN, None),  # older firmware
        (mavlink.MISSION_STATE_ACTIVE, MissionProgress(3, 9, is_complete=False)),
        (mavlink.MISSION_STATE_PAUSED, None),
        (mavlink.MISSION_STATE_COMPLETE, MissionProgress(3, 9, is_complete=True)),
    ):
        line.handle_event(mavlink.MAVLink_mission_current_message(3, 9, state, 1), None, 0)
        assert line.progress == progress
    with mock.patch("time.monotonic", return_value=math.inf):
        assert line.progress is None


@pytest.mark.parametrize("is_armed", [False, True])
def test_an_aircraft_that_is_not_armed_will_have_its_home_where_it_stands(is_armed):
    line, beat = MissionClient(), heartbeat(2, 3, 5, is_armed)
    booted_at, carried_to = GeodeticPosition(45, 10, 100), GeodeticPosition(45.01, 10, 160)
    other = mavlink.MAVLink_system_time_message(0, 0)
    line.handle_event(beat, None, 0)
    line.handle_event(other, mock.Mock(Home, place=booted_at), 0)
    line.handle_event(other, mock.Mock(Position, place=carried_to), 0)
    assert line.location.home == (booted_at if is_armed else carried_to)


def test_an_upload_is_refused_during_a_mission_and_fails_if_one_starts_meanwhile():
    vehicle = Vehicle()
    refused = run(Upload(MISSION), vehicle, autopilot=replace(BOAT, is_running=True))
    assert ("Switch it to Hold" in refused.text, vehicle.count) == (True, 0)
    upload = Upload(MISSION)
    outcome = run(upload, vehicle, lambda _, now_s: now_s > 1 and upload.notice_running())
    assert "started its mission in the meantime" in outcome.text


def test_nothing_is_sent_to_a_vehicle_that_has_moved_since_its_first_leg_was_routed():
    vehicle, upload = Vehicle(), Upload(MISSION, position=GeodeticPosition(-41.25, 174.75, 0))
    upload.check_position(GeodeticPosition(-41.2502, 174.75, 0))
    assert ("has moved" in run(upload, vehicle).text, vehicle.count) == (True, 0)


def test_a_mission_that_cannot_be_sent_is_refused_before_the_old_one_is_touched():
    with pytest.raises(InputError, match="no waypoints"):
        Upload(Mission(None, (SPEED,)))
    with pytest.raises(InputError, match="Item 2"):
        Upload(Mission(None, (POINTS[0], replace(POINTS[1], altitude_m=1e50))))


@pytest.mark.parametrize("keeps_home", [True, False])
def test_a_download_gives_what_was_uploaded(keeps_home):
    vehicle, chance, autopilot = Vehicle(), random.Random(1), replace(BOAT, keeps_home=keeps_home)
    assert run(Download(), vehicle, autopilot=autopilot).mission == Mission(None, ())
    run(Upload(MISSION), vehicle, autopilot=autopilot)
    assert len(vehicle.items) == 21 + keeps_home
    held = run(Download(), vehicle, lambda *_: chance.random() < 0.3, autopilot).mission
    points = [replace(each, params=(0, 0, 0, 0 if keeps_home else math.nan)) for each in POINTS]
    assert (held.home, held.waypoints) == (MISSION.home if keeps_home else None, points)
