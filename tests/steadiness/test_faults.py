"""Whatever befalls the links, a point is in its place, or is dropped, or the surveyor is told."""

import re
from dataclasses import replace

import numpy as np
import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import Engine
from rossurface_plugin.navigation.link_stalls import LinkStallEstimator
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.recording.journal import Entry, EntryKind, as_recorded
from rossurface_plugin.recording.messages import as_recorded as message_of
from rossurface_plugin.recording.parts import Packet
from rossurface_plugin.recording.recorder import Recorder
from support import faults
from support.faults import END_S, MISPLACED_M, VOYAGE, survey
from support.files import packet
from support.outings import played, write_recording
from support.voyage import ANGLES, EPOCH, GRADIENT

PINGS = VOYAGE.pings(1, END_S - 1, stamp_error=-1234.5)  # the sonar's clock was never set
STREAM = VOYAGE.telemetry(0, END_S) + PINGS
POINTS = len(PINGS) * len(ANGLES)


def after(fault, length_s):
    return survey(fault(STREAM, 12.05, length_s, np.random.default_rng(1)))


@pytest.mark.parametrize("seed", [*range(4), 37, 102, 136])
def test_a_mixture_of_faults_misplaces_nothing(seed):
    stream, names = faults.mixture(STREAM, seed)
    _, errors_m = survey(stream)
    assert errors_m.max() < MISPLACED_M, names
    assert len(errors_m) > POINTS / 2


@pytest.mark.parametrize("fault", [faults.freeze_pings, faults.double, faults.reorder])
def test_what_is_only_late_costs_nothing_and_is_no_reboot(fault):
    engine, errors_m = after(fault, 6)
    assert len(errors_m) > 0.99 * POINTS
    assert errors_m.max() < 0.02
    assert not engine.status().warnings


def test_a_pause_of_this_computer_holds_up_both_links_and_misplaces_nothing():
    def read_at(arrival_s):
        left_s = EPOCH + 21 - arrival_s
        return EPOCH + 21 - left_s / 1000 if 0 < left_s < 15 else arrival_s

    stream = [replace(each, arrival_s=read_at(each.arrival_s)) for each in STREAM]
    _, errors_m = survey(sorted(stream, key=lambda event: event.arrival_s))
    assert len(errors_m) > 0.99 * POINTS
    assert errors_m.max() < 0.02


def test_a_jump_that_is_followed_is_told_with_its_size_and_both_its_times():
    engine, errors_m = after(faults.jump, 3)
    (warning,) = [each for each in engine.status().warnings if "jumped" in each]
    sizes_m, seconds = zip(*re.findall(r"(\d+) m at \d\d:\d\d:(\d\d)", warning), strict=True)
    assert seconds == ("12", "15")
    assert np.array(sizes_m, float) == pytest.approx(errors_m.max() / abs(GRADIENT[1]), abs=1.5)


@pytest.mark.parametrize("step_s", [-3600, -1, 1, 3600])
def test_a_step_of_the_telemetrys_clock_alone_is_told(step_s):
    engine = Engine(VOYAGE.settings(cell_m=1))
    for event in sorted(STREAM, key=lambda event: event.arrival_s):
        has_stepped = event.arrival_s > EPOCH + 10 and not isinstance(event, events.SensorMessage)
        engine.feed(replace(event, arrival_s=event.arrival_s + step_s * has_stepped))
    assert any(f"stepped by {step_s:+,.1f} s" in each for each in engine.status().warnings)


@pytest.mark.parametrize("step_s", [-3600, 5])
def test_a_wall_clock_that_steps_between_stop_and_resume_replays_in_order(tmp_path, step_s):
    """During a run, arrivals come from a clock that never steps."""

    def run(start, end, by_s):
        stream = VOYAGE.telemetry(start, end) + VOYAGE.pings(start + 1, end - 1)
        stream.sort(key=lambda event: event.arrival_s)
        return [replace(each, arrival_s=each.arrival_s + by_s) for each in stream]

    settings = VOYAGE.settings()
    folder = write_recording(tmp_path, run(0, 4, 0), settings)
    with Recorder(Recording(folder)) as recorder:
        recorder.add(Entry(EntryKind.BEGIN, EPOCH + 5 + step_s, as_recorded(settings)))
        for event in run(5, 9, step_s):
            is_ping = isinstance(event, events.SensorMessage)
            recorder.add(
                message_of(event)[1] if is_ping else Packet(event.arrival_s, packet(event))
            )
    engine = played(folder)
    assert engine.status().points_used == 20 * len(ANGLES)
    assert np.abs(VOYAGE.errors(engine)).max() < 0.02


@pytest.mark.parametrize(
    "delay_at",
    [
        lambda time: (1.04 - time) % 0.8,
        lambda time: max(2 - abs(time - 10) / 3, 0),
        lambda time: 0.1 * (round(5 * time) % 3 == 1),
    ],
    ids=["in bursts", "a link that slowly fills", "held by a throttle"],
)
def test_pings_that_the_link_held_are_placed_where_they_were_measured(delay_at):
    pings = [
        replace(each, arrival_s=each.arrival_s + delay_at(each.arrival_s - EPOCH)) for each in PINGS
    ]
    stream = sorted(VOYAGE.telemetry(0, END_S) + pings, key=lambda event: event.arrival_s)
    _, errors_m = survey(stream)
    assert len(errors_m) > 0.99 * POINTS
    assert errors_m.max() < MISPLACED_M


@pytest.mark.parametrize(
    "stamp_of",
    [lambda t: 0.0, lambda t: float(int(t)), lambda t: t - 3 * (t > 9), lambda t: t + 3 * (t > 9)],
    ids=["unset", "whole seconds", "stepped back", "stepped on"],
)
def test_poor_stamps_are_not_taken_for_a_frozen_link(stamp_of):
    hold_ups = LinkStallEstimator()
    assert not any(hold_ups.of(stamp_of(time), 0.0, EPOCH + time) for time in np.arange(1, 20, 0.7))
