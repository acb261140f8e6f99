import numpy as np
import pytest
from pyproj import Transformer

from rossurface_plugin import events
from rossurface_plugin.sensors import PointStatus
from support import messages
from support.voyage import Voyage, swap

VOYAGE = Voyage()
# A cloud 2 km across, 3 km from the origin, in rising order of height.
ENU = np.column_stack(
    [np.random.default_rng(1).uniform(-1000, 1000, (60, 2)) + [2500, -1500], np.arange(60.0)]
)
ORIGIN = events.Origin(VOYAGE.arrival(0), VOYAGE.place())


def sent(xyz, frame, time=1.0):
    return events.SensorMessage(VOYAGE.arrival(time), "/map", messages.cloud(xyz, frame=frame))


def assert_lands(engine, enu, rise=0.0):
    found = np.column_stack(VOYAGE.local_cells(engine))
    found = found[np.argsort(found[:, 2])] - [0, 0, VOYAGE.altitude + rise]
    assert found[:, :2] == pytest.approx(enu[:, :2], abs=0.03)
    assert found[:, 2] == pytest.approx(enu[:, 2], abs=0.002)


@pytest.mark.parametrize(
    ("frame", "setting", "xyz"),
    [
        ("map", "auto", ENU),
        ("/boat1/odom", "auto", ENU),
        ("earth", "auto", ENU),
        ("local_origin_ned", "auto", swap(ENU)),
        ("camera_init", "auto", ENU),
        ("slam", "enu", ENU),
        ("map", "ned", swap(ENU)),
    ],
)
def test_a_world_frame_starts_at_the_origin_and_not_at_home(frame, setting, xyz):
    home = events.Home(VOYAGE.arrival(0), VOYAGE.place(5, 5, 1))
    assert_lands(VOYAGE.run([home, ORIGIN, sent(xyz, frame)], frame=setting), ENU)


def on_ardupilots_sphere(east, north):
    """True east and north of a point in the local frame, by ArduPilot's Location::offset."""
    latitude = VOYAGE.latitude + north / 111_318.845
    middle = np.radians(latitude + VOYAGE.latitude) / 2
    longitude = VOYAGE.longitude + east / 111_318.845 / np.cos(middle)
    return np.array(VOYAGE.to_degrees(longitude, latitude, direction="INVERSE"))


@pytest.mark.parametrize(
    ("frame", "telemetry", "is_on_sphere"),
    [
        ("map", "no local position", True),
        ("map", "on the sphere", True),
        ("map", "in true metres", False),
        ("camera_init", "on the sphere", False),
    ],
)
def test_ardupilots_local_frame_is_a_sphere_unless_it_shows_otherwise(
    frame, telemetry, is_on_sphere
):
    local = np.array([1500.0, -900.0])
    off_m = on_ardupilots_sphere(*local) - local
    assert np.hypot(*off_m) > 3
    place = VOYAGE.place(*(local + off_m * (telemetry != "in true metres")))
    stream = [events.Heartbeat(VOYAGE.arrival(0), 1, firmware=events.Firmware.ARDUPILOT), ORIGIN]
    for boot_ms in (100, 200, 300):
        at_s = VOYAGE.arrival(boot_ms / 1000)
        stream.append(events.Position(at_s, boot_ms, place, (0, 0, 0)))
        if telemetry != "no local position":
            stream.append(events.LocalPosition(at_s, boot_ms, (*local[::-1], 0), (0, 0, 0)))
    cloud = (ENU - [2500, -1500, 0]) * [0.02, 0.02, 1] + [*local, 0]
    engine = VOYAGE.run([*stream, sent(cloud, frame)])
    assert_lands(engine, cloud + np.append(off_m, 0) * is_on_sphere)


def test_with_no_origin_the_local_and_global_positions_give_it_and_not_home():
    local = np.array([1500.0, -900.0, 30.0])
    true = np.append(on_ardupilots_sphere(*local[:2]), local[2])
    stream = [events.Heartbeat(VOYAGE.arrival(0), 1, firmware=events.Firmware.ARDUPILOT)]
    stream.append(events.Home(VOYAGE.arrival(0), VOYAGE.place(40, 20, 3)))
    for boot_ms in (100, 200, 300):
        at_s = VOYAGE.arrival(boot_ms / 1000)
        stream.append(events.Position(at_s, boot_ms, VOYAGE.place(*true), (0, 0, 0)))
        stream.append(events.LocalPosition(at_s, boot_ms, tuple(swap(local)), (0, 0, 0)))
    around = (ENU - [2500, -1500, 0]) * [0.02, 0.02, 1]
    engine = VOYAGE.run([*stream, sent(around + local, "map")], lever_frd=(0, 0, 0))
    assert_lands(engine, around + true)
    assert not engine.status().warnings


def test_with_no_origin_it_starts_at_the_first_home_and_stays_there():
    stream = [
        VOYAGE.home(),
        sent(ENU[:30], "map"),
        events.Tick(VOYAGE.arrival(3)),
        VOYAGE.home(4, up=0.7),
        sent(ENU[30:], "map", 5),
    ]
    assert_lands(VOYAGE.run(stream), ENU)


def test_a_typed_water_level_sets_the_datum_of_a_world_frame_too():
    assert_lands(VOYAGE.run([ORIGIN, VOYAGE.home(), sent(ENU, "map")], water_level_m=0), ENU, -100)


@pytest.mark.parametrize("geoid_m", [None, 44.5])
def test_earth_centred_points(geoid_m):
    to_ecef = Transformer.from_crs("EPSG:4979", "EPSG:4978", always_xy=True).transform
    xyz = np.column_stack(to_ecef(*VOYAGE.to_degrees(*ENU.T[:2]), ENU[:, 2] + VOYAGE.altitude))
    engine = VOYAGE.run(
        [events.GpsStatus(VOYAGE.arrival(0), events.FixType.PLAIN, geoid_m), sent(xyz, "earth")]
    )
    assert_lands(engine, ENU, -(geoid_m or 0))
    assert ("ellipsoid" in engine.survey().vertical_reference) == (geoid_m is None)


@pytest.mark.parametrize("wild", [(3000, 0, 0), (0, 0, 9000), (1e30, -1e30, 0), (1e150, 0, 0)])
def test_one_wild_point_is_dropped_in_a_cloud_or_alone(wild):
    near = (ENU - [2500, -1500, 0]) * [0.02, 0.02, 1]
    stream = [
        ORIGIN,
        sent([*near[:30], wild], "map"),
        sent([wild], "map", 2),
        sent(near[30:], "map", 3),
    ]
    engine = VOYAGE.run(stream)
    assert_lands(engine, near)
    assert engine.status().points[PointStatus.WILD] == 2


def test_the_home_that_stands_in_outlasts_a_resume_and_its_error_is_told():
    engine = VOYAGE.run([VOYAGE.home(), sent(ENU[:30], "map")])
    assert "placed from home" in engine.status().warnings[0]
    engine.resume(engine.settings)
    engine.run([VOYAGE.home(4, up=9), sent(ENU[30:], "map", 5)])
    assert_lands(engine, ENU)
    engine.feed(events.Origin(VOYAGE.arrival(6), VOYAGE.place(3, 4)))
    assert "5.0 m off" in engine.status().warnings[0]


def test_ellipsoidal_heights_never_join_a_surface_at_sea_level():
    engine = VOYAGE.run(
        [ORIGIN, sent(ENU, "map"), sent(ENU + [3.16e6, 0.33e6, 5.51e6], "earth", 2)]
    )
    assert_lands(engine, ENU)
    assert engine.status().points[PointStatus.OTHER_DATUM] == len(ENU)
    assert "sea level" in engine.survey().vertical_reference
