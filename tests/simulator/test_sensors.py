"""Against a level bed 14 m down, where ranges are known by trigonometry."""

import numpy as np
import pytest

from rossurface_plugin.simulator import Scenario
from rossurface_plugin.simulator.run import SimulatedRun
from rossurface_plugin.simulator.sensors import Echo
from support.scene import write_raster

DEPTH = 14 - 0.3  # under the transducer


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    bed = write_raster(tmp_path_factory.mktemp("bed") / "a.tif", np.full((9, 9), -14.0), pixel=200)

    def make(sensor, **changes):
        still = {"scene": str(bed), "sensor": sensor, "waves_m": 0, "mission": "none"}
        return SimulatedRun(Scenario(**still | changes)).channels[0]

    return make


def angles_of(scan):
    return scan["angle_min"] + scan["angle_increment"] * np.arange(len(scan["ranges"]))


def test_a_mount_that_is_askew_rolls_the_fan(channel):
    scan = channel("multibeam", clean=True, misalignment_deg=(3, 0, 0)).measure(0).fields
    # Rolled to starboard, a beam that looks down swings to port, where the angles are positive.
    assert scan["ranges"] == pytest.approx(DEPTH / np.cos(angles_of(scan) + np.radians(3)))


def test_the_sector_head_steps_back_and_forth_in_its_time(channel):
    sector = channel("sector", clean=True, sector_beam_deg=0, sector_fan_deg=0)
    scans = [sector.measure(index).fields for index in range(10)]
    angles = np.concatenate([angles_of(scan) for scan in scans])
    assert np.abs(np.diff(np.degrees(angles))) == pytest.approx(1.8)
    assert np.degrees([angles.min(), angles.max()]) == pytest.approx([-60, 60], abs=0.4)
    assert np.concatenate([scan["ranges"] for scan in scans]) == pytest.approx(
        DEPTH / np.cos(angles)
    )
    assert scans[0]["time_increment"] == pytest.approx(2 * 40 / 1480 + 0.012)
    assert sector.sensor.span_s(5)[0] == pytest.approx(4.4, abs=0.05)
    assert channel("sector", sector_untimed=True).measure(0).fields["time_increment"] == 0


@pytest.mark.parametrize("beam_deg", [2, 6])
def test_a_wide_beam_finds_the_bed_where_a_quarter_of_its_echo_is_back(channel, beam_deg):
    scan = (
        channel("sector", clean=True, sector_beam_deg=beam_deg, sector_fan_deg=0).measure(0).fields
    )
    off = np.radians(np.linspace(-3, 3, 6001) * beam_deg)
    one_way = 0.5 ** ((2 * off / np.radians(beam_deg)) ** 2)
    early = off[np.searchsorted(np.cumsum(one_way**2), np.sum(one_way**2) / 4)]
    assert scan["ranges"] == pytest.approx(DEPTH / np.cos(abs(angles_of(scan)) + early), rel=1e-3)


def test_noise_and_dropouts_have_their_sizes_and_aeration_grows_with_the_waves(channel):
    def pings(waves_m):
        imaging = channel("imaging", waves_m=waves_m, sonar_fan_deg=0)
        return [imaging.measure(index) for index in range(0, 400, 4)]

    calm, chop, rough = map(pings, (0, 0.1, 0.6))
    bubbles = [np.mean([each.echoes == Echo.BUBBLE for each in sea]) for sea in (calm, chop, rough)]
    assert bubbles[0] == 0 < bubbles[1] < bubbles[2] / 3
    echoes = np.array([each.echoes for each in calm])
    assert np.mean(echoes == Echo.NOTHING) == pytest.approx(0.02, abs=0.004)
    assert np.any(echoes == Echo.FISH)
    errors = np.array([each.returns[:, 2] + 14 for each in calm])[:, 118:138]
    expected = np.hypot(0.03 + 0.002 * DEPTH, 90 / 1200 / 12**0.5)
    assert errors[echoes[:, 118:138] == Echo.GROUND].std() == pytest.approx(expected, rel=0.06)


def test_a_stabilised_fan_stays_level_in_waves(channel):
    def lopsided_m(**changes):
        sonar = channel("multibeam", clean=True, waves_m=1, **changes)
        fans = np.array([sonar.measure(index).fields["ranges"] for index in range(0, 30, 5)])
        return np.abs(fans[:, 0] - fans[:, -1]).max()

    assert lopsided_m(stabilised=True) < 1e-3 < 1 < lopsided_m()
