import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rossurface_plugin.events import GeodeticPosition
from rossurface_plugin.navigation.projection import distance_at_most_m, distance_m, utm_zone
from rossurface_plugin.navigation.rotations import (
    matrices,
    sensor_to_body,
)
from rossurface_plugin.navigation.series import AttitudeSeries, Series
from support.voyage import turn

ANGLES = st.tuples(*[st.floats(-180, 180)] * 3)


@given(ANGLES)
def test_the_mount_turns_a_ros_frame_into_the_body(angles):
    body = sensor_to_body(angles, (1, 2, 3)) @ [4, 5, 6, 1]
    assert body == pytest.approx(turn(np.radians(angles)).apply([4, -5, -6]) + [1, 2, 3])


def test_the_usual_mounts_look_down():
    assert sensor_to_body((0, -90, 0), (0, 0, 0))[:, 0] == pytest.approx([0, 0, 1])
    assert sensor_to_body((180, 0, 0), (0, 0, 0))[:, 2] == pytest.approx([0, 0, 1])


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@given(ANGLES, st.tuples(*[st.floats(-2, 2)] * 3))
def test_a_steady_turn_is_interpolated_through_any_attitude(angles, rates):
    def truth(time):
        return turn(np.radians(angles)) * Rotation.from_rotvec(np.multiply(rates, time))

    series = AttitudeSeries()
    for time in (0.0, 0.2):
        series.add(time, truth(time).as_euler("ZYX")[::-1], rates)
    assert matrices(series.at(np.array([0.07])))[0] == pytest.approx(
        truth(0.07).as_matrix(), abs=2e-4
    )


def test_a_series_sorts_its_samples_and_does_not_invent_a_gap():
    series = Series(1)
    for time in [0.0, 0.2, 0.1, 0.2, *np.arange(3, 20) / 10, 4.0]:
        series.add(time, [time**2], [2 * time])
    values = series.at(np.array([-1, 0.15, 2.0, 3.0, 4.2, 4.3]))[:, 0]
    assert values == pytest.approx([np.nan, 0.0225, 3.99, np.nan, 17.6, np.nan], nan_ok=True)


def test_a_stream_of_one_hertz_is_still_interpolated():
    series = Series(1)
    for time in (0, 1, 2, 4, 5):
        series.add(time, [time**2], [2 * time])
    assert series.at(np.array([0.5, 3.0]))[:, 0] == pytest.approx([0.25, 9])


@pytest.mark.parametrize(
    ("latitude", "longitude", "code"),
    [
        (45.5, 10.65, 32632),
        (-41.3, 174.8, 32760),
        (1, 180, 32601),
        (-15.8, -47.9, 32723),
        (86, 0, 5041),
    ],
)
def test_the_default_crs(latitude, longitude, code):
    assert utm_zone(GeodeticPosition(latitude, longitude, 0)).to_epsg() == code


@given(st.floats(-89, 89), st.floats(-180, 180), st.tuples(*[st.floats(-1, 1)] * 3))
def test_the_quick_bound_is_never_below_the_geodesic(latitude, longitude, step):
    here = GeodeticPosition(latitude, longitude, 0.0)
    there = GeodeticPosition(latitude + step[0] / 1e3, longitude + step[1] / 1e3, step[2])
    assert distance_at_most_m(here, there) >= distance_m(here, there) - 1e-8
