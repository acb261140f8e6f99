"""The rows of a boat with an imaging sonar."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rossurface_plugin.comparison import Errors, against_scene
from rossurface_plugin.comparison.differences import centres_in
from rossurface_plugin.simulator import Scenario, open_scene

from ..surveys import ON_THE_WATER, Result, Survey, known
from .objects import object_rows
from .table import Row, Rows, note

_IMAGING = Scenario(scene="garda", sensor="imaging", waves_m=0.5)
_OUT_M, _BACK_M = 340, 370  # how far north the two lines run


def imaging_sonar(folder: Path, quick: bool) -> Rows:
    """Out from the shallows into the basin, and back 30 m beside that."""
    west, east = (1300, 1350) if quick else (100, 2000)
    corners = [(west, _OUT_M), (west, _OUT_M), (east, _OUT_M)]  # the first is home
    corners += [] if quick else [(east, _BACK_M), (west, _BACK_M)]
    places = [open_scene("garda").site.place(*corner, 0) for corner in corners]
    lines = [f"{n} 0 0 16 0 0 0 0 {p.latitude} {p.longitude} 65 1" for n, p in enumerate(places)]
    (mission := folder / "slope.waypoints").write_text("\n".join(["QGC WPL 110", *lines]))
    survey = Survey(folder, replace(_IMAGING, mission=str(mission)))
    result = survey.processed(**ON_THE_WATER)
    rms = result.measured.rms
    yield Row("Imaging sonar in waves", "0.5–0.7 m RMS", "0.3 m", f"{rms:.2f} m RMS", rms <= 0.3)
    if quick:
        return
    depths = result.scene.site.zero.altitude_m - result.surface.heights[result.surface.is_measured]
    shallow, deep = (_errors(result, band).rms for band in (depths < 15, depths > 50))
    yield note("under 15 m, and past 50 m", f"{shallow:.2f} m, {deep:.2f} m", "0.2 m, 0.8 m")
    yield note("within 2 m of the track", _under_the_track(result), "bias 0.14 m, RMS 0.7 m")
    unfiltered = survey.processed(**ON_THE_WATER, spikes="off")
    yield note("with the spike filter off", f"{unfiltered.measured.rms:.1f} m RMS")
    yield note("the same, within 2 m", _under_the_track(unfiltered), "bias 10.6 m, RMS 17 m")


def _under_the_track(result: Result) -> str:
    _, north = centres_in(result.scene.site.crs, result.surface, result.surface.is_measured)
    errors = _errors(result, (np.abs(north - _OUT_M) <= 2) | (np.abs(north - _BACK_M) <= 2))
    return f"bias {errors.bias:.2f} m, RMS {errors.rms:.2f} m"


def _errors(result: Result, among_measured: np.ndarray) -> Errors:
    differences = against_scene(result.surface, result.scene).differences
    return known(Errors.of(differences[result.surface.is_measured][among_measured]))


def objects_under_the_imaging_sonar(folder: Path, quick: bool) -> Rows:
    area = (330, 440, 336, 470) if quick else (252, 255, 424, 470)
    survey = Survey(folder, replace(_IMAGING, area=area, spacing_m=85))
    yield from object_rows("imaging sonar", survey, survey.processed(**ON_THE_WATER, cell_m=0.5))
