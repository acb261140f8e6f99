"""The rows of the accuracy table. A quick one surveys less ground under the same conditions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.transform import from_origin

from rossurface_plugin.comparison import Errors, against_scene, against_surface, object_heights
from rossurface_plugin.simulator import Scenario, open_scene
from rossurface_plugin.simulator.sensors import Echo
from rossurface_plugin.simulator.voyage import Voyage

from . import chain
from .live import surveyed_live
from .objects import Beams, false_cells, tops_kept
from .surveys import Result, Survey, known


@dataclass(frozen=True)
class Row:
    name: str
    manual: str
    target: str
    ours: str
    met: bool | None  # None for a row that only explains the one before it


Rows = Iterator[Row]

_SECTOR = Scenario(scene="garda", sensor="sector", spacing_m=34, cruise_m_s=1.2)
_IMAGING = Scenario(scene="garda", sensor="imaging", waves_m=0.5)
_ON_THE_WATER: dict[str, Any] = {"vertical": "water", "heave": "on"}
_AS_IN_THE_MANUAL = _ON_THE_WATER | {"range_m": "4,100"}
_UNCORRECTED: dict[str, Any] = {"heave": "off", "beam_edge_deg": 0}


def _cm(metres: float) -> str:
    return f"{100 * metres:.1f} cm"


def _note(name: str, ours: str, manual: str = "") -> Row:
    return Row(f"… {name}", manual, "", ours, None)


def exact_chain(folder: Path, quick: bool) -> Rows:
    span_s = (5.0, 6.5) if quick else (2.0, 30.0)
    misses = np.concatenate([chain.misses_m(each, *span_s) for each in chain.SCENARIOS])
    rms_mm, most_mm = 1e3 * np.sqrt(np.mean(misses**2)), 1e3 * np.percentile(misses, 99.9)
    name = "The chain with no noise, every sensor and frame"
    ours = f"{rms_mm:.1f} mm RMS, 99.9 % within {most_mm:.1f} mm"
    yield Row(name, "0.0 mm", "under 1 mm", ours, bool(most_mm < 1))
    yield _note(f"the worst of {len(misses):,} points", f"{1e3 * misses.max():.1f} mm")


def aerial_lidar(folder: Path, quick: bool) -> Rows:
    scenario = Scenario(scene="terrain", cruise_m_s=4)
    if quick:  # a hover, with the rocks around it
        scenario = replace(scenario, pose=(0, 0, 13, 0), lidar_points=20_000)
    result = Survey(folder, scenario, 3 if quick else None).processed()
    rms = result.measured.rms
    yield Row("Aerial lidar, 30 cm cells", "1.6 cm RMS", "1.4 cm", f"{_cm(rms)} RMS", rms <= 0.014)
    rocks = [each for each in object_heights(result.surface, result.scene) if each.name == "Rock"]
    mean_m, highest_m = np.mean([(each.mean_m, each.highest_m) for each in rocks], axis=0).tolist()
    ours, met = f"{mean_m:.2f} m, {highest_m:.2f} m", mean_m >= 0.74 and highest_m >= 0.78
    yield Row("A rock 0.8 m high: mean, highest", "0.74 m", "0.74 m, 0.78 m", ours, met)


def fast_copter(folder: Path, quick: bool) -> Rows:
    scenario = Scenario(scene="terrain", cruise_m_s=8, delay_ms=60, jitter_ms=30)
    if quick:
        scenario = replace(scenario, area=(-60, -70, -20, -45), spacing_m=40, lidar_points=1000)
    survey = Survey(folder, scenario, 16 if quick else None)
    rms = survey.processed(time="arrival", lag_ms=-60).measured.rms
    ours = f"{_cm(rms)} RMS"
    yield Row("Copter surveying at 8 m/s", "13 cm RMS, in a hover", "3 cm", ours, rms <= 0.03)


def imaging_sonar(folder: Path, quick: bool) -> Rows:
    """Out from the shallows into the basin, and back 30 m beside that."""
    west, east = (1300, 1350) if quick else (100, 2000)
    corners = [(west, 340), (west, 340), (east, 340), (east, 370), (west, 370)][: 3 if quick else 5]
    places = [open_scene("garda").site.place(*corner, 0) for corner in corners]
    lines = [f"{n} 0 0 16 0 0 0 0 {p.latitude} {p.longitude} 65 1" for n, p in enumerate(places)]
    (mission := folder / "slope.waypoints").write_text("\n".join(["QGC WPL 110", *lines]))
    survey = Survey(folder, replace(_IMAGING, mission=str(mission)))
    result = survey.processed(**_ON_THE_WATER)
    rms = result.measured.rms
    yield Row("Imaging sonar in waves", "0.5–0.7 m RMS", "0.3 m", f"{rms:.2f} m RMS", rms <= 0.3)
    if not quick:
        depths, differences = (
            65 - result.surface.heights,
            against_scene(result.surface, result.scene).differences,
        )
        shallow, deep = (
            known(Errors.of(differences[result.surface.is_measured & band])).rms
            for band in (depths < 15, depths > 50)
        )
        yield _note("under 15 m, and past 50 m", f"{shallow:.2f} m, {deep:.2f} m", "0.2 m, 0.8 m")
        unfiltered = survey.processed(**_ON_THE_WATER, spikes="off").measured.rms
        yield _note("with the spike filter off", f"{unfiltered:.1f} m RMS")


def sector_on_a_level_bed(folder: Path, quick: bool) -> Rows:
    grid = {"crs": "EPSG:32632", "transform": from_origin(629_000, 5_040_000, 200, 200)}
    with rasterio.open(
        bed := folder / "level.tif", "w", "GTiff", 9, 9, 1, dtype="float32", **grid
    ) as raster:
        raster.write(np.full((1, 9, 9), -14, "float32"))
    scenario, duration_s = Scenario(scene=str(bed), sensor="sector"), 20 if quick else 200

    def rms(**changes: Any) -> float:
        survey = Survey(folder, replace(scenario, **changes), duration_s)
        return survey.processed(**_ON_THE_WATER).measured.rms

    timed = rms(clean=True)
    name = "Sector sonar at 2 m/s, level bed, no noise"
    yield Row(name, "3 cm RMS", "3 cm", f"{_cm(timed)} RMS", timed <= 0.03)
    if not quick:
        untimed = rms(clean=True, sector_untimed=True)
        yield _note("with one pose a message", f"{_cm(untimed)} RMS", "13–15 cm")
        yield _note("with the noise, bubbles and fish", f"{_cm(rms())} RMS")


def sector_survey(folder: Path, quick: bool) -> Rows:
    west, south, east, north = area = (300, 250, 368, 290) if quick else (160, 195, 540, 595)
    survey = Survey(folder, replace(_SECTOR, area=(west, south - 10, east, north + 10)))
    result = survey.processed(**_AS_IN_THE_MANUAL)
    errors, drawn = result.measured, result.drawn_share(area)

    def described(errors: Errors) -> str:
        return f"median {_cm(errors.median)}, RMS {_cm(errors.rms)}, bias {_cm(errors.bias)}"

    manual, met = "median 6 cm, RMS 10 cm, bias 6 cm", errors.median <= 0.04 and errors.rms <= 0.08
    yield Row("Sector survey, one grid", manual, "4 cm, 8 cm", described(errors), met)
    if not quick:
        plain = survey.processed(**_AS_IN_THE_MANUAL | _UNCORRECTED).measured
        yield _note("with no heave and no beam edge", described(plain))
        filled = known(against_scene(result.surface, result.scene).filled)
        yield _note("its filled cells", described(filled), "median 10 cm, RMS 15 cm")
        yield Row("… the area drawn", "98 %", "98 %", f"{100 * drawn:.1f} %", drawn >= 0.98)
        yield _note("counted in blocks of 8 m", f"{100 * result.blocks_share(area, 8):.1f} %")
        yield from _objects("one grid", survey, result)


def second_grid(folder: Path, quick: bool) -> Rows:
    one = replace(_SECTOR, area=(300, 250, 334, 284) if quick else (220, 190, 440, 480))
    survey = Survey(folder, replace(one, mission="double-grid"))
    first = survey.processed(Voyage(one).track.end_s(1e5), **_AS_IN_THE_MANUAL)
    both = survey.processed(**_AS_IN_THE_MANUAL)
    moved = against_surface(both.surface, first.surface)
    changes = moved.differences[moved.is_measured]
    again = changes[np.abs(changes) > 1e-5]
    median = known(Errors.of(again)).median
    name = "A second grid across it: cells that both hit move by"
    # Half the difference of two soundings is 2.4 cm from the noise alone: the tests allow for that.
    yield Row(name, "2 cm", "no more", f"median {_cm(median)}", median <= (0.03 if quick else 0.02))
    yield _note("measured cells that do not move at all", f"{1 - len(again) / len(changes):.0%}")
    if not quick:
        yield from _objects("two grids", survey, both)


def objects_under_the_imaging_sonar(folder: Path, quick: bool) -> Rows:
    area = (330, 440, 336, 470) if quick else (252, 255, 424, 470)
    survey = Survey(folder, replace(_IMAGING, area=area, spacing_m=85))
    yield from _objects("imaging sonar", survey, survey.processed(**_ON_THE_WATER, cell_m=0.5))


def _objects(how: str, survey: Survey, result: Result) -> Rows:
    beams = Beams.of(survey.truth())
    kept, hit = np.sum(
        [tops_kept(result, beams, each) for each in result.scene.features[:3]], axis=0
    )
    heights = {each.number: each for each in object_heights(result.surface, result.scene)}
    seen = [heights[number] for number in (1, 3, 2) if number in heights]
    (bubbles, all_bubbles), (fish, all_fish) = (
        false_cells(result, beams, echo) for echo in (Echo.BUBBLE, Echo.FISH)
    )
    yield Row(
        f"Wreck 2.6 m, container 2.4 m, car 1.3 m: {how}",
        "1.4, 0.8, 0.5 m" if how == "one grid" else "",
        "every hit on a top shows",
        f"{', '.join(f'{each.highest_m:.1f}' for each in seen)} m; {kept:,} of {hit:,} hits",
        bool(kept == hit > 0),
    )
    ours = f"{bubbles} cells, from {all_bubbles:,} echoes"
    yield Row("… bubbles taken for an object", "", "none", ours, bubbles == 0 < all_bubbles)
    yield _note("fish taken for an object", f"{fish} cells, from {all_fish:,} echoes")


def high_barometer(folder: Path, quick: bool) -> Rows:
    survey = Survey(folder, Scenario(baro_offset_m=0.4), 12 if quick else None)
    bias = survey.processed(vertical="water", heave="off").measured.bias
    name = "EKF altitude 0.4 m high, water reference"
    yield Row(name, "2 cm", "1 cm", f"bias {_cm(bias)}", abs(bias) <= 0.01)
    if not quick:
        bias = survey.processed(vertical="vehicle").measured.bias
        yield _note("with the vehicle's altitude", f"bias {_cm(bias)}", "42 cm")


def sped_up(folder: Path, quick: bool) -> Rows:
    """In the quick form a recording stands in for the run in real time."""
    scenario = Scenario(area=(-20, -25, -19, 35))
    slow = Survey(folder, scenario).processed() if quick else surveyed_live(scenario, 1, folder)
    fast = surveyed_live(scenario, 20, folder)
    apart = known(against_surface(fast.surface, slow.surface).measured)
    noise_m = np.sqrt(2) * slow.measured.rms  # of the difference between two such surveys
    ours = f"{_cm(apart.rms)} RMS apart, on {apart.cells / slow.measured.cells:.0%} of the cells"
    met = bool(apart.rms <= 1.25 * noise_m and apart.cells >= 0.9 * slow.measured.cells)
    yield Row("Live at ×20 against ×1", "", f"the noise, {_cm(noise_m)}", ours, met)


ALL = (
    exact_chain,
    aerial_lidar,
    fast_copter,
    imaging_sonar,
    sector_on_a_level_bed,
    sector_survey,
    second_grid,
    objects_under_the_imaging_sonar,
    high_barometer,
    sped_up,
)
