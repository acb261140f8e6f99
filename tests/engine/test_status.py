import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rossurface_plugin import events
from rossurface_plugin.engine import Engine, State
from rossurface_plugin.errors import InputError
from rossurface_plugin.events import Skip
from rossurface_plugin.sensors import PointStatus
from support import messages
from support.voyage import ANGLES, Voyage

VOYAGE = Voyage()
TELEMETRY, PINGS = VOYAGE.telemetry(), VOYAGE.pings(1, 12)
ATTITUDES = [each for each in TELEMETRY if not isinstance(each, events.Position)]
POSITIONS = [each for each in TELEMETRY if not isinstance(each, events.Attitude)]


def repeated(fields):
    return [events.SensorMessage(ping.arrival_s, "/sonar", fields) for ping in PINGS]


@pytest.mark.parametrize(
    ("stream", "values", "state", "advice"),
    [
        (TELEMETRY, {}, State.NO_DATA, "driver"),
        (PINGS, {}, State.NO_VEHICLE, ".tlog"),
        (ATTITUDES + PINGS, {}, State.NO_POSITION, "GPS fix"),
        (POSITIONS + PINGS, {}, State.NO_POSE, "no attitude has arrived"),
        (TELEMETRY + VOYAGE.pings(11.5, 11.6), {"lag_ms": -2000}, State.NO_POSE, "1,633 ms after"),
        (TELEMETRY[:41] + PINGS[:1], {"lag_ms": 2000}, State.NO_POSE, "967 ms before the oldest"),
        (TELEMETRY + PINGS, {"vertical": "water"}, State.NO_HOME, "the water surface"),
        (
            TELEMETRY + repeated(messages.cloud(np.ones((9, 3)), frame="map")),
            {},
            State.NO_HOME,
            "a world frame",
        ),
        (TELEMETRY + PINGS, {"range_m": (0, 1)}, State.NO_VALID_POINTS, "range window"),
        (TELEMETRY + repeated(messages.cloud([])), {}, State.EMPTY_MESSAGES, "no points"),
        (TELEMETRY + repeated({"ranges": []}), {}, State.BAD_MESSAGES, "no field 'header'"),
    ],
)
def test_each_reason_for_no_surface_is_named(stream, values, state, advice):
    engine = VOYAGE.run(stream, **values)
    assert engine.status().state is state
    assert advice in engine.status().advice
    with pytest.raises(InputError, match=advice):
        engine.survey()


def test_the_state_follows_a_survey_that_stalls():
    engine, states = Engine(VOYAGE.settings()), []
    stream = VOYAGE.telemetry(0, 6) + VOYAGE.telemetry(14, 25) + VOYAGE.pings(1, 19)
    for event in sorted(stream, key=lambda event: event.arrival_s):
        engine.feed(event)
        if (state := engine.status().state) not in states[-1:]:
            states.append(state)
    assert [state.value for state in states[:4]] == [
        "No data",
        "Connecting",
        "Accumulating",
        "No vehicle",
    ]
    assert [state.value for state in states[-2:]] == ["Accumulating", "No data"]


def test_a_slow_topic_is_no_silent_one():
    pings = VOYAGE.pings(1, 1.1) + VOYAGE.pings(7, 7.1)
    assert VOYAGE.run(TELEMETRY + pings).status().state is State.ACCUMULATING


def test_slow_telemetry_and_a_stretched_crs_are_warned_of():
    slow = [each for each in TELEMETRY if getattr(each, "boot_ms", 0) % 1000 == 0]
    assert VOYAGE.run(TELEMETRY + PINGS).status().warnings == ()
    assert "only 1.0 Hz" in VOYAGE.run(slow + PINGS).status().active_warnings["slow telemetry"]
    assert "is 2.01 m" in VOYAGE.run(TELEMETRY + PINGS, crs="EPSG:3857").status().warnings[0]


def test_the_status_lines():
    pings = VOYAGE.pings(1, 12, period=0.002)
    for ping in pings:
        ping.fields["ranges"][30] = 2.0
    gps = events.GpsStatus(VOYAGE.arrival(11), events.FixType.RTK_FIXED, None, 21)
    links = [events.LinkChange(VOYAGE.arrival(0), link, True) for link in events.Link]
    stream = [*links, *TELEMETRY, *pings, gps, events.Battery(VOYAGE.arrival(11), 15.84)]
    url = "ws://pilot:secret@127.0.0.1:9090"
    status = VOYAGE.run(
        stream, points_per_message=40, max_tiles=200, ros_url=url, cell_m=5
    ).status()
    lines = dict(status.lines("drawn", ["one"]))
    assert " ".join(lines) == "Below Link Topic Chosen Rate Surface Area Drawn Pose"
    assert lines["Chosen"] == "holes filled up to 20 m (for this LaserScan)"
    assert lines["Link"] == "connected to ws://127.0.0.1:9090 · vehicle on udpin:127.0.0.1:14445"
    assert lines["Topic"] == (
        "/sonar · LaserScan · frame 'sonar' (sensor) · each point at its own time, over 0.12 s"
    )
    assert lines["Rate"] == (
        "5.0 msg/s · 305 points/s in · 200 sampled · 200 averaged · 5 spikes dropped (1.6%)"
    )
    assert f" / 200 tiles of 32² · {status.cells} cells of 5 m" in lines["Surface"]
    assert lines["Pose"] == "absolute (GPS) · RTK fixed, 21 satellites · battery 15.8 V"


def test_an_idle_spike_filter_and_a_fast_clock_are_told():
    fast, lone = Voyage(rate=5), messages.cloud([9, 0, 0])
    pings = [events.SensorMessage(ping.arrival_s, "/d", lone) for ping in fast.pings()]
    lines = dict(fast.run(fast.telemetry() + pings).status().lines())
    assert "spike filter idle" in lines["Rate"]
    assert "autopilot clock ×5.0" in lines["Pose"]


def test_a_full_surface_says_so_and_keeps_what_it_has(no_room_to_page):
    engine = VOYAGE.run(TELEMETRY + PINGS, cell_m=0.3, max_tiles=3)
    status = engine.status()
    assert len(engine.surface.tiles) == 3
    assert status.points[PointStatus.SURFACE_FULL] > status.points_used > 0
    assert sum(status.points.values()) == len(PINGS) * len(ANGLES)
    assert "the surface was full" in status.warnings[0]


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.binary(),
    lambda inner: (
        st.lists(inner, max_size=12) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=12,
)
SOUND = [
    PINGS[20].fields,
    messages.beam(12.0),
    messages.cloud(np.arange(36), time=np.arange(12, dtype="f4") / 100),
    messages.cloud(np.arange(36), frame="earth", height=2),
]


@settings(max_examples=400)
@given(st.data())
def test_no_damaged_message_stops_the_engine_or_goes_uncounted(data):
    fields = holder = copy.deepcopy(data.draw(st.sampled_from(SOUND)))
    key = data.draw(st.sampled_from(sorted(holder)))
    while isinstance(holder[key], dict | list) and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(st.sampled_from(sorted(holder) if isinstance(holder, dict) else [0, 2, -1]))
    sized = st.binary(min_size=336, max_size=336) if key == "data" else st.nothing()
    holder[key] = data.draw(sized | JUNK)
    message = events.SensorMessage(VOYAGE.arrival(1), "/sonar", fields)
    origin = events.Origin(VOYAGE.arrival(0), VOYAGE.place())
    status = VOYAGE.run([origin, *TELEMETRY[:41], message], time="stamp").status()
    skipped = status.skipped[Skip.MALFORMED_MESSAGE] + status.skipped[Skip.EMPTY_MESSAGE]
    assert bool(skipped) != bool(sum(status.points.values()))
