"""Surveys without GPS, rays in a world frame, and frames that change."""

from dataclasses import replace

import numpy as np
import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import State
from rossurface_plugin.sensors import PointStatus
from support import messages
from support.hollows import ways, welded
from support.voyage import DEPTH, GRADIENT, Voyage, cells, swap

VOYAGE = Voyage()
ZERO = np.array([-40.0, 25.0, 3.0])  # where the voyage starts, from the local zero


def telemetry(start=0.0, end=12.0, has_local=lambda time: True, voyage=VOYAGE):
    """As ArduSub sends it with no fix."""
    for event in voyage.telemetry(start, end):
        if not isinstance(event, events.Position):
            yield event
            continue
        when, velocity = (event.arrival_s, event.boot_ms), event.velocity_ned
        time = event.arrival_s - voyage.arrival(0)
        if has_local(time):
            yield events.LocalPosition(*when, tuple(swap(voyage.position(time) + ZERO)), velocity)
        yield events.Velocity(*when, velocity, 0.0)


def errors(engine, start=ZERO):
    x, y, height = cells(engine.surface) - np.reshape(start, (3, 1))
    return np.abs(height + DEPTH - GRADIENT[0] * x - GRADIENT[1] * y)


def run(*streams, **values):
    return VOYAGE.run(
        [each for stream in streams for each in stream], navigation="relative", **values
    )


def feed(engine, *streams):
    engine.run(sorted((e for stream in streams for e in stream), key=lambda e: e.arrival_s))
    return engine.status()


def test_a_floor_is_placed_from_the_local_zero_and_marked():
    engine = run(telemetry(), VOYAGE.pings())
    status = engine.status()
    assert (status.state, status.points_used) == (State.ACCUMULATING, 3050)
    assert errors(engine).max() < 0.005
    assert status.headline.endswith("not georeferenced")
    assert (status.can_cover, status.warnings) == (False, ())
    assert dict(status.lines())["Pose"] == "relative (local position)"


def test_a_water_level_gives_the_local_zero_its_height():
    engine = run(telemetry(), VOYAGE.pings(), water_level_m=150, waterline_m=0.2)
    assert errors(engine, ZERO + (0, 0, 150.2)).max() < 0.005
    before_any_point = run(telemetry(), water_level_m=150).status()
    assert before_any_point.vehicle.height_m == pytest.approx(150 + ZERO[2])


def test_a_pin_under_a_surface_moves_no_cell_and_hands_all_on_again():
    engine = run(telemetry(), VOYAGE.pings())
    tiles, before = engine.surface.take_changes(), cells(engine.surface)
    engine.apply(replace(engine.settings, pin="45.8,11.6,30"))
    assert engine.surface.take_changes() == tiles
    assert np.array_equal(cells(engine.surface), before)
    assert engine.status().can_cover
    assert engine.status().headline.endswith("placed by the pin")
    assert engine.survey().is_georeferenced


def test_with_only_a_velocity_the_track_is_reckoned_from_its_start():
    engine = run(telemetry(has_local=lambda _: False), VOYAGE.pings(start=3))
    assert engine.status().points_used == 40 * 61
    assert errors(engine, (0, 0, 0)).max() < 0.006
    assert "reckoning" in engine.status().active_warnings


def test_reckoning_bridges_a_lost_local_position():
    engine = run(telemetry(has_local=lambda time: not 3 < time < 8), VOYAGE.pings())
    assert engine.status().points_used == 3050
    assert errors(engine).max() < 0.006
    assert "for 5 s" in engine.status().active_warnings["reckoned"]


def test_clearing_keeps_the_reckoned_place():
    engine = run(telemetry(0, 6, lambda _: False), VOYAGE.pings(3, 5))
    engine.clear(engine.settings)
    assert feed(engine, telemetry(6, 12, lambda _: False), VOYAGE.pings(7)).points_used == 20 * 61
    assert errors(engine, (0, 0, 0)).max() < 0.006


def test_a_wild_local_position_is_left_out():
    wild = [
        replace(each, ned=(1e30 if each.boot_ms % 2000 else 60.0, 0.0, 0.0))
        if isinstance(each, events.LocalPosition) and each.boot_ms in (54_000, 57_000)
        else each
        for each in telemetry()
    ]
    engine = run(wild, VOYAGE.pings())
    assert errors(engine).max() < 0.005
    assert engine.status().skipped[events.Skip.WILD_FIX] == 2


def test_with_absolute_navigation_the_remedy_is_named():
    status = VOYAGE.run([*telemetry(), *VOYAGE.pings()]).status()
    assert status.state is State.NO_POSITION
    assert "set Navigation (--navigation) to Relative" in status.advice


@pytest.mark.parametrize(("frame", "turned"), [("odom", np.array), ("map_ned", swap)])
def test_world_points_start_from_the_local_zero_with_no_home(frame, turned):
    cloud = messages.cloud(turned([[3.01, -7.01, -2.0]] * 5), frame=frame)
    engine = run([events.SensorMessage(VOYAGE.arrival(1), "/cloud", cloud)])
    assert cells(engine.surface).ravel() == pytest.approx([3.01, -7.01, -2.0])


@pytest.mark.parametrize("navigation", ["relative", "absolute"])
def test_a_world_cloud_takes_its_rays_from_the_vehicle(navigation):
    """The sphere is far from the frame's zero, whose rays would turn its near side round."""
    is_relative = navigation == "relative"
    centre = VOYAGE.position(8.0) + ZERO * is_relative
    clouds = [
        events.SensorMessage(
            VOYAGE.arrival(time), "/cloud", messages.cloud(centre + 3 * ways(9000, n), frame="map")
        )
        for n, time in enumerate([7.8, 8.0, 8.2, 8.4, 30])
    ]
    poses = telemetry() if is_relative else [VOYAGE.home(), *VOYAGE.telemetry()]
    engine = VOYAGE.run([*poses, *clouds], navigation=navigation, surfaces="3d", cell_m=0.3)
    shell = welded(engine.volume)
    middle = (shell.vertices.min(axis=0) + shell.vertices.max(axis=0)) / 2
    inward = middle - shell.vertices[shell.triangles[:, 0]]
    assert np.mean(np.einsum("ij,ij->i", shell.normals(), inward) > 0) > 0.999
    assert middle[2] == pytest.approx(centre[2] + VOYAGE.altitude * (not is_relative), abs=0.02)
    status = engine.status()
    assert (status.points_used, status.points[PointStatus.NO_POSE]) == (36_000, 9000)
    assert not status.can_cover
    assert f"chunks of 16³ · {len(shell.triangles):,} triangles" in dict(status.lines())["Surface"]


def another_vehicle(engine):
    return [
        replace(e, system=2) if isinstance(e, events.Heartbeat) else e for e in telemetry(6, 20)
    ]


def a_reboot(engine):
    return list(telemetry(6, 20, voyage=Voyage(boot_ms=0)))


def its_twin(engine):
    engine.resume(engine.settings)
    return list(telemetry(6, 20, voyage=Voyage(boot_ms=900_000)))


def absolute_navigation(engine):
    engine.apply(replace(engine.settings, navigation="absolute"))
    return VOYAGE.telemetry(6, 20)


@pytest.mark.parametrize("change", [another_vehicle, a_reboot, its_twin, absolute_navigation])
def test_a_changed_frame_keeps_the_old_surface_until_it_is_cleared(change):
    engine = run(telemetry(0, 6), VOYAGE.pings(1, 5))
    before, later = cells(engine.surface), change(engine)
    half = len(later) // 2
    status = feed(engine, later[:half], VOYAGE.pings(8, 12))
    assert (status.state, status.points[PointStatus.FRAME_CHANGED]) == (
        State.FRAME_CHANGED,
        20 * 61,
    )
    survey = engine.survey()
    assert np.array_equal(cells(survey.surface), before)
    assert (survey.settings.navigation, survey.is_georeferenced) == ("relative", False)

    engine.clear(engine.settings)
    status = feed(engine, later[half:], VOYAGE.pings(15, 19))
    assert (status.state, status.points_used) == (State.ACCUMULATING, 20 * 61)
    is_absolute = change is absolute_navigation
    assert np.abs(VOYAGE.errors(engine) if is_absolute else errors(engine)).max() < 0.01


def test_another_vehicle_with_gps_is_a_change_too_and_a_mode_can_be_switched_back():
    engine = VOYAGE.run([*VOYAGE.telemetry(0, 6), *VOYAGE.pings(1, 5)])
    engine.apply(VOYAGE.settings(navigation="relative"))
    assert engine.status().state is State.FRAME_CHANGED
    engine.apply(VOYAGE.settings())
    assert feed(engine, VOYAGE.telemetry(6, 9), VOYAGE.pings(6, 8)).points_used == 30 * 61
    status = feed(engine, [events.Heartbeat(VOYAGE.arrival(9), 7)])
    assert (status.state, status.advice[:24]) == (State.FRAME_CHANGED, "Vehicle 7 has replaced 1")


@pytest.mark.parametrize(
    ("later", "cause"),
    [(telemetry(8, 12), "replaced dead reckoning"), (telemetry(15, 18, lambda _: False), "gap")],
)
def test_reckoning_that_loses_its_zero_is_a_change(later, cause):
    status = run(telemetry(0, 8, lambda _: False), VOYAGE.pings(3, 7), later).status()
    assert (status.state, cause in status.advice) == (State.FRAME_CHANGED, True)


def test_with_no_surface_nothing_has_changed():
    engine = VOYAGE.run(VOYAGE.telemetry(0, 3))
    engine.apply(VOYAGE.settings(navigation="relative"))
    status = feed(engine, telemetry(3, 6), a_reboot(engine), VOYAGE.pings(15, 19))
    assert (status.state, status.points_used) == (State.ACCUMULATING, 20 * 61)
