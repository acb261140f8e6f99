from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pyproj import Transformer

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.engine.diagnostics.monitor import Monitor
from rossurface_plugin.engine.input_selection import InputSelection
from rossurface_plugin.engine.sensor_pipeline import SensorPipeline
from rossurface_plugin.engine.transitions import SettingsChanged
from rossurface_plugin.events import MOTIONS
from rossurface_plugin.georeference import datum_of
from rossurface_plugin.navigation import MapProjection, PointTimer, Vehicle
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.sources import FileSource
from support.outings import assert_same
from support.voyage import ANGLES, DEPTH, EPOCH, GRADIENT, Voyage


@pytest.mark.parametrize(
    "values", [{}, {"time": "stamp", "lag_ms": 0}, {"range_m": "1,24"}, {"max_tiles": 64}]
)
def test_each_point_that_is_used_passes_once_with_its_own_time(values):
    voyage, period, passed = Voyage(), 0.002, []
    engine = Engine(voyage.settings(**{"time": "arrival", "lag_ms": 80} | values))
    engine.consumers.append(lambda s: passed.append(np.column_stack([s.xyz, s.times_s])[s.kept]))
    stream = voyage.telemetry() + voyage.pings(period=period, lag=0.08)
    engine.run(sorted(stream, key=lambda event: event.arrival_s))
    x, y, height, time = np.concatenate(passed).T
    assert len(x) == engine.status().points_used > 50
    east, north = Transformer.from_crs(engine.crs, voyage.crs, always_xy=True).transform(x, y)
    bed = voyage.altitude - DEPTH + GRADIENT[0] * east + GRADIENT[1] * north
    assert height == pytest.approx(bed, abs=0.02)
    # The beam that was fired at each time reaches as far as the point lies.
    beam = np.round((time - EPOCH - 1.033 + 1e-4) % 0.2 / period).astype(int)
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])[beam]
    offsets = np.column_stack([east, north, height - 100]) - voyage.position(time - EPOCH)
    ranges = voyage.ranges(time - EPOCH, directions)
    assert np.linalg.norm(offsets, axis=1) == pytest.approx(ranges, abs=0.71)  # the lever arm


def consumed(stream, settings, batch_points=0):
    engine, batches = Engine(settings, batch_points), []
    engine.consumers.append(batches.append)
    engine.run(stream)
    return engine, batches


def column(batches, name):
    return np.concatenate([getattr(each, name) for each in batches])


@pytest.fixture(scope="module")
def bubbly_survey(tmp_path_factory):
    scenario = Scenario(scene="seabed", sensor="multibeam")
    recorded = record(scenario, tmp_path_factory.mktemp("survey") / "files", 12)
    return list(FileSource([recorded.bag, recorded.tlog], Settings()))


@pytest.mark.parametrize("values", [{}, {"estimator": "cube"}, {"memory": 3, "max_tiles": 4}])
def test_the_size_of_the_batches_changes_nothing(bubbly_survey, values):
    settings = Settings(lever_frd="0.4,0,0.3", **values)
    one_by_one, singles = consumed(bubbly_survey, settings)
    assert one_by_one.status().points[PointStatus.SPIKE] > 0
    for batch_points in (700, 10**6):
        engine, batches = consumed(bubbly_survey, settings, batch_points)
        assert len(batches) < len(singles) / 2
        assert_same(engine.surface, one_by_one.surface)
        assert engine.status().points == one_by_one.status().points
        assert engine.surface.shoal_clusters == one_by_one.surface.shoal_clusters
        for name in ("xyz", "statuses", "times_s", "lines", "pings", "beams"):
            assert np.array_equal(column(batches, name), column(singles, name), equal_nan=True)


def test_filtering_ahead_stops_at_whatever_changes_the_settings(bubbly_survey):
    settings, stream = Settings(points_per_message=200), list(bubbly_survey)
    pings = [at for at, each in enumerate(stream) if isinstance(each, events.SensorMessage)]
    beat = next(each for each in stream if isinstance(each, events.Heartbeat))
    now_s = [stream[at].arrival_s for at in pings]
    stream[pings[100]] = replace(stream[pings[100]], fields={"ranges": "damaged"})
    # An aircraft's sensor is taken for a lidar, which has other filters.
    stream.insert(pings[80], replace(beat, arrival_s=now_s[80], is_boat=False, is_aircraft=True))
    stream.insert(pings[50], SettingsChanged(replace(settings, range_m=(1, 20))))
    (one_by_one, singles), (engine, batches) = (consumed(stream, settings, n) for n in (0, 10**6))
    assert one_by_one.status().points[PointStatus.OUT_OF_RANGE] > 0
    assert engine.status().skipped == one_by_one.status().skipped != {}
    assert np.array_equal(column(batches, "statuses"), column(singles, "statuses"))
    assert_same(engine.surface, one_by_one.surface)


@pytest.mark.parametrize(
    "values", [{}, {"vertical": "water", "heave": "on", "sound_speed": 1450, "time": "arrival"}]
)
def test_a_held_ping_is_placed_by_what_was_known_when_it_was_due(values):
    """The telemetry has a gap that is filled late, a jump of the fix type, and a reboot."""
    voyage, stream = Voyage(), []
    for each in voyage.telemetry():
        time_s = each.arrival_s - voyage.arrival(0)
        if isinstance(each, events.Attitude) and 3 < time_s < 3.4:
            each = replace(each, arrival_s=each.arrival_s + 1)
        elif isinstance(each, events.Attitude | events.Position) and time_s > 8:
            each = replace(each, boot_ms=each.boot_ms - voyage.boot_ms - 8000)
        stream.append(each)
    stream.append(events.GpsStatus(voyage.arrival(5), events.FixType.RTK_FIXED, None))
    stream += [voyage.home(), *voyage.pings(period=0.001)]
    stream.sort(key=lambda event: event.arrival_s)
    one_by_one, singles = consumed(stream, voyage.settings(**values))
    engine, batches = consumed(stream, voyage.settings(**values), 10**6)
    assert "reboot" in engine.status().active_warnings
    assert max(len(each.messages) for each in batches) > 20
    assert_same(engine.surface, one_by_one.surface)
    for name in ("xyz", "statuses", "times_s", "lines"):
        assert np.array_equal(column(batches, name), column(singles, name), equal_nan=True)
    assert column(batches, "tpu").tobytes() == column(singles, "tpu").tobytes()


def test_a_dropped_sounding_is_flagged_and_keeps_its_place_and_its_identity():
    voyage = Voyage()
    pings = voyage.pings()
    pings[3].fields["ranges"][[10, 20]] = np.nan, 40.0
    pings[5].fields["ranges"][:] = np.nan
    stream = sorted(voyage.telemetry() + pings, key=lambda event: event.arrival_s)
    _, batches = consumed(stream, voyage.settings())
    xyz, statuses, numbers, beams = (
        column(batches, name) for name in ("xyz", "statuses", "pings", "beams")
    )
    assert {each.source for each in batches} == {"/sonar"}
    assert len({*zip(numbers, beams, strict=True)}) == len(xyz) == len(pings) * len(ANGLES)
    assert Counter(statuses.tolist()) == {
        PointStatus.KEPT: len(xyz) - len(ANGLES) - 2,
        PointStatus.INVALID: len(ANGLES) + 1,
        PointStatus.SPIKE: 1,
    }
    (spike,) = np.flatnonzero(statuses == PointStatus.SPIKE)
    assert (numbers[spike], beams[spike]) == (round(pings[3].arrival_s * 1e6), 20)
    assert voyage.altitude - 41 < xyz[spike, 2] < voyage.altitude - 35
    assert np.isnan(xyz[statuses == PointStatus.INVALID]).all()


def test_a_table_gives_the_same_record_with_its_survey_lines(tmp_path):
    along = np.arange(100.0)
    rows = [(x, 20.0 * line) for line in range(3) for x in along[:: (-1) ** line]]
    longitudes, latitudes = Voyage().to_degrees(*np.transpose(rows))
    depths = np.where(np.arange(300) == 50, 30.0, 10.0)
    table = np.column_stack([latitudes, longitudes, depths])
    np.savetxt(tmp_path / "a.csv", table, "%.8f", ",", header="lat,lon,depth", comments="")
    _, (batch,) = consumed(FileSource([tmp_path / "a.csv"], Settings()), Settings())
    assert (batch.source, batch.pings.tolist()) == ("a.csv", list(range(300)))
    assert np.flatnonzero(~batch.kept).tolist() == [50]
    assert batch.xyz[:, 2].tolist() == (-depths).tolist()
    lines = batch.lines.reshape(3, 100)[:, 12:]
    assert (np.ptp(lines, axis=1) == 0).all()
    assert len(set(lines[:, 0])) == 3


def test_two_sensor_pipelines_share_one_vehicle():
    projection, timer, found = MapProjection(), PointTimer(), {}
    vehicle, voyages = Vehicle(projection), {"/port": Voyage(), "/bow": Voyage(mount=(0, -70, 0))}
    datum = datum_of(shared := voyages["/port"].settings())
    monitor = Monitor(shared, vehicle, timer, projection, InputSelection())
    sensors = {
        topic: SensorPipeline(each.settings(), vehicle, projection, datum, PointTimer(), monitor)
        for topic, each in voyages.items()
    }
    stream = [replace(p, topic=topic) for topic, each in voyages.items() for p in each.pings()]
    for event in sorted(stream + Voyage().telemetry(), key=lambda event: event.arrival_s):
        (vehicle.handle_motion if isinstance(event, MOTIONS) else vehicle.handle_report)(event)
        for topic, sensor in sensors.items():
            if getattr(event, "topic", "") == topic:
                sensor.add(event, None)
            found.setdefault(topic, []).extend(sensor.due(event.arrival_s, True))
    to_local = Transformer.from_crs(projection.crs, Voyage().crs, always_xy=True).transform
    for batches in found.values():
        x, y, height = column(batches, "xyz").T
        assert len(x) == 50 * len(ANGLES)
        bed = Voyage().altitude - DEPTH + GRADIENT @ to_local(x, y)
        assert height == pytest.approx(bed, abs=0.01)
