"""The rows of a boat with a sector sonar."""

from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from rossurface_plugin.comparison import Errors, against_scene, against_surface, object_heights
from rossurface_plugin.comparison.differences import centres_in
from rossurface_plugin.simulator import Scenario, open_scene
from rossurface_plugin.simulator.run import SimulatedRun
from rossurface_plugin.simulator.sensors import Echo

from ..surveys import ON_THE_WATER, Result, Survey, known, level_bed
from .objects import CONTAINER, object_rows
from .roughness import red_when_rough
from .table import Row, Rows, cm, note, percent

_SECTOR = Scenario(scene="garda", sensor="sector", spacing_m=34, cruise_m_s=1.2)
_BELOW_THE_BUBBLES = ON_THE_WATER | {"range_m": "4,100"}
_OVERSHOOT_M = 10


def sector_on_a_level_bed(folder: Path, quick: bool) -> Rows:
    scenario, duration_s = over_a_level_bed(folder), 20 if quick else 200

    def rms(**changes: Any) -> float:
        survey = Survey(folder, replace(scenario, **changes), duration_s)
        return survey.processed(**ON_THE_WATER).measured.rms

    clean, noisy = rms(clean=True), rms()
    name = "Sector sonar at 2 m/s, level bed, no range noise"
    yield Row(name, "3 cm RMS", "3 cm", f"{cm(clean)} RMS", clean <= 0.03)
    name = "… with the noise, bubbles and fish"
    yield Row(name, "", "3 cm", f"{cm(noisy)} RMS", noisy <= 0.03, (noisy,))
    floor = range_noise_floor_m(scenario, duration_s)
    yield note("the range noise alone, with a perfect filter and the true pose", f"{cm(floor)} RMS")
    if not quick:
        untimed = rms(clean=True, sector_untimed=True)
        yield note("with no noise, and one pose a message", f"{cm(untimed)} RMS", "13–15 cm")


def range_noise_floor_m(scenario: Scenario, duration_s: float, cell_m: float = 0.5) -> float:
    """The RMS error that range noise leaves in the cells' means, from the simulator's own truth.

    Most cells hold one ping, so no gridding that keeps each cell's own mean can do better.
    """
    runs = (SimulatedRun(replace(scenario, clean=each), endless=True) for each in (False, True))
    noisy, clean = (run.channels[0] for run in runs)
    points, errors_m = [], []
    for index in takewhile(lambda index: noisy.sensor.span_s(index)[1] <= duration_s, count()):
        ping = noisy.measure(index)
        is_ground = ping.echoes == Echo.GROUND
        points.append(ping.returns[is_ground, :2])
        errors_m.append((ping.returns - clean.measure(index).returns)[is_ground, 2])
    _, cells = np.unique(np.vstack(points) // cell_m, axis=0, return_inverse=True)
    means_m = np.bincount(cells, np.concatenate(errors_m)) / np.bincount(cells)
    return float(np.sqrt(np.mean(means_m**2)))


def sector_over_the_container(folder: Path, quick: bool) -> Rows:
    container = open_scene("garda").features[CONTAINER - 1]
    still = replace(_SECTOR, pose=(container.east, container.north, 0, 0), waves_m=0)
    result = Survey(folder, still, 9 if quick else 60).processed(**_BELOW_THE_BUBBLES)
    errors, (top,) = result.measured, object_heights(result.surface, result.scene)
    ours = f"median {cm(errors.median)}, 80 % within {cm(errors.p80)}, top {top.mean_m:.1f} m"
    name, manual = "Sector sonar, still over the container", "2.6 cm near nadir, 10 cm, top found"
    yield Row(name, manual, "90 % of the top's 2.4 m", ours, top.mean_m >= 0.9 * top.true_m)


def sector_survey(folder: Path, quick: bool) -> Rows:
    west, south, east, north = area = (301, 435, 369, 475) if quick else (160, 195, 540, 595)
    lines = west, south - _OVERSHOOT_M, east, north + _OVERSHOOT_M
    survey = Survey(folder, replace(_SECTOR, area=lines))
    result = survey.processed(**_BELOW_THE_BUBBLES)
    errors, drawn = result.measured, result.drawn_share(area)
    manual, met = "median 6 cm, RMS 10 cm, bias 6 cm", errors.median <= 0.04 and errors.rms <= 0.08
    yield Row("Sector survey, one grid", manual, "4 cm, 8 cm", _described(errors), met)
    if not quick:
        no_edge = _BELOW_THE_BUBBLES | {"beam_edge_deg": 0}
        yield note("with no beam edge", _described(survey.processed(**no_edge).measured))
        plain = survey.processed(**no_edge | {"heave": "off"}).measured
        yield note("with no beam edge and no heave", _described(plain))
        filled = known(against_scene(result.surface, result.scene).filled)
        yield note("its filled cells", _described(filled), "median 10 cm, RMS 15 cm")
    # The lines leave holes that are wider than the 8 m to be filled.
    yield Row("… the area drawn", "98 %", "98 %", percent(drawn), drawn >= 0.98)
    if not quick:
        wider = survey.processed(**_BELOW_THE_BUBBLES, cell_m=0.75, fill_m=12).drawn_share(area)
        yield note("drawn with 0.75 m cells, filled up to 12 m", percent(wider))
    yield from object_rows("one grid", survey, result, "1.4, 0.8, 0.5 m")
    if not quick:
        share, red = red_when_rough(survey.engine(**_BELOW_THE_BUBBLES), result.scene)
        ours = f"{percent(share)} of the cells, on objects {', '.join(map(str, red))}"
        yield note("red in the Roughness look", ours, "1.3 %, on 1, 2, 3 and 12")


def second_grid(folder: Path, quick: bool) -> Rows:
    area = (300, 250, 334, 284) if quick else (220, 190, 440, 480)
    one = replace(_SECTOR, area=area)
    survey = Survey(folder, replace(one, mission="double-grid"))
    first = survey.processed(SimulatedRun(one).track.end_s(1e5), **_BELOW_THE_BUBBLES)
    both = survey.processed(**_BELOW_THE_BUBBLES)
    moved = against_surface(both.surface, first.surface)
    changes = moved.differences[moved.is_measured]
    again = changes[np.abs(changes) > 1e-5]
    median = known(Errors.of(again)).median
    name, ours = "A second grid across it: cells that both hit move by", f"median {cm(median)}"
    # From the noise alone, a second ping moves the mean by 2.4 cm.
    yield Row(name, "2 cm", "2 cm", ours, median <= 0.02, (median,))
    if not quick:
        unmoved = percent(1 - len(again) / len(changes))
        yield note("the first grid's measured cells that do not move", unmoved)
        errors = f"{cm(first.measured.median)}, {cm(both.measured.median)}"
        yield note("the median error before, and after", errors, "6 cm, 6 cm")
        yield from _once_filled(first, both)
        yield note("the area drawn", percent(both.drawn_share(area)), "100 %")
        yield from object_rows("two grids", survey, both)


def _once_filled(first: Result, both: Result) -> Rows:
    """The median error, before and after, of the cells that the first grid left to the filling."""
    before, after = (against_scene(each.surface, each.scene) for each in (first, both))
    was_filled = np.isfinite(before.differences) & ~before.is_measured
    cells = both.cells_at(
        np.column_stack(centres_in(first.scene.site.crs, first.surface, was_filled))
    )
    errors, is_measured = (
        (before.differences[was_filled], after.differences[cells]),
        after.is_measured[cells],
    )
    for name, some, manual in (
        ("filled cells that it measures", is_measured, "9.7 cm, 6.8 cm"),
        ("filled cells that stay so", ~is_measured, "9.8 cm, 8.1 cm"),
    ):
        medians = (cm(known(Errors.of(each[some])).median) for each in errors)
        yield note(f"the same, of {name}", ", ".join(medians), manual)


def high_barometer(folder: Path, quick: bool) -> Rows:
    scenario = replace(over_a_level_bed(folder), baro_offset_m=0.4)
    survey = Survey(folder, scenario, 60 if quick else 200)
    bias = survey.processed(**ON_THE_WATER).measured.bias
    name = "EKF altitude 0.4 m high, water reference"
    yield Row(name, "2 cm", "1 cm", f"bias {cm(bias)}", abs(bias) <= 0.01)
    bias = survey.processed(vertical="vehicle", heave="off").measured.bias
    yield note("with the vehicle's altitude", f"bias {cm(bias)}", "42 cm")


def over_a_level_bed(folder: Path) -> Scenario:
    return Scenario(scene=str(level_bed(folder)), sensor="sector")


def _described(errors: Errors) -> str:
    return f"median {cm(errors.median)}, RMS {cm(errors.rms)}, bias {cm(errors.bias)}"
