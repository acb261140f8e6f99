import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.render.mount_preview import MountPreview
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.profiles import MOUNTS
from support import messages
from support.voyage import ANGLES, turn

CLOUD = messages.cloud(np.tile([3.0, 0, 9], (50, 1)))
FAN = messages.fan(np.full(len(ANGLES), 9), ANGLES)


def preview(mount, *sent, lever=(0, 0, 0), profile="sea-bed"):
    engine = Engine(Settings())  # on the bench
    for fields in sent:
        engine.feed(events.SensorMessage(0, "/sensor", fields))
    return MountPreview.of(mount, lever, profile, engine.sweeps.view)


@given(st.tuples(*[st.floats(-180, 180)] * 3), st.tuples(*[st.floats(-2, 2)] * 3))
def test_the_zone_turns_as_scipy_says_the_mount_does(mount, lever):
    shown = preview(mount, FAN, lever=lever)
    port_beam = np.array([np.cos(ANGLES[-1]), -np.sin(ANGLES[-1]), 0])
    assert shown.rays[-1] == pytest.approx(turn(np.radians(mount)).apply(port_beam), abs=1e-6)
    assert shown.axes == pytest.approx(turn(np.radians(mount)).apply(np.diag([1, -1, -1])))
    assert shown.sensor == pytest.approx(lever)


@pytest.mark.parametrize(
    ("mount", "sent", "caption"),
    [
        (MOUNTS["Looking down"], [FAN], "A 90° fan looks down, across the hull."),
        ((0, -90, 90), [FAN], "A 90° fan looks down, along the hull."),
        (MOUNTS["Upright, x forward"], [], "No data yet. A fan looks forward, level."),
        (MOUNTS["Looking down"], [messages.beam(5)], "A 6° cone along x looks down."),
        (MOUNTS["Inverted under the belly"], [CLOUD], "returns lie mostly down (18° off)."),
    ],
)
def test_the_caption_says_where_the_sensor_looks(mount, sent, caption):
    assert preview(mount, *sent).caption.endswith(caption)


def test_a_sector_sonars_pieces_make_one_fan():
    pieces = [messages.fan(np.full(9, 9), np.radians(np.arange(9) * 5 + at)) for at in (-60, 20)]
    assert preview((0, -90, 0), *pieces).caption.startswith("A 120° fan")
