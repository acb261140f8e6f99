"""The rows of the object finder: what it lists, against what the scene holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import Transformer

from rossurface_plugin.quality.bed_object import BedObject, UnconfirmedReason
from rossurface_plugin.quality.objects import find_objects
from rossurface_plugin.simulator import Scenario
from rossurface_plugin.simulator.scenes.solids import Solids

from ..surveys import Survey
from .table import Row, Rows, cm, note

_GARDA = Scenario(scene="garda", sensor="detections", fish=True, seed=11)
_MOST_FALSE = 2
_NEAR = np.mgrid[-1:1:21j, -1:1:21j].reshape(2, -1)  # metres around an object's top


@dataclass(frozen=True)
class _Score:
    found: dict[int, float]  # by the feature's number, how much too high its top is
    others: int  # solids that the scene does not number: boulders, and the large wreck
    false: int
    unconfirmed: Sequence[BedObject]

    def text(self, of: int) -> str:
        others = f", {self.others} boulders" * bool(self.others)
        return f"{len(self.found)} of {of}{others}, {self.false} false"


def objects_on_the_bed(folder: Path, quick: bool) -> Rows:
    survey = Survey(folder, replace(_GARDA, area=(376, 545, 378, 565)) if quick else _GARDA)
    score, wanted = _score(survey), 2 if quick else 12
    met = len(score.found) == wanted and score.false <= _MOST_FALSE
    name = "Objects listed, multibeam with fish and bubbles"
    yield Row(name, "", f"all, and at most {_MOST_FALSE} false", score.text(wanted), met)
    if quick:
        return
    errors = np.abs(list(score.found.values()))
    yield note(
        "their least depths", f"median {cm(np.median(errors))} off, worst {cm(errors.max())}"
    )
    reasons = Counter(each.reason for each in score.unconfirmed)
    thin, dropped = reasons[UnconfirmedReason.THIN], reasons[UnconfirmedReason.DROPPED]
    yield note("listed as unconfirmed", f"{thin} thin contacts, {dropped} dropped shoals")
    yield note("with CUBE", _score(survey, estimator="cube").text(12))
    for cell_m in (0.25, 1.0):
        yield note(f"with {cell_m:g} m cells", _score(survey, cell_m=cell_m).text(12))
    wreck = _score(Survey(folder, replace(_GARDA, area=(1250, 260, 1330, 340))))
    ours, met = f"{wreck.others} of 1, {wreck.false} false", (wreck.others, wreck.false) == (1, 0)
    yield Row("… the 28 m wreck, on the slope", "", "listed", ours, met)
    hard = replace(_GARDA, scene="garda-complex", seed=12, home=(-33.9, 151.2, 0))
    yield note("among ridges, scarps and rock, elsewhere", _score(Survey(folder, hard)).text(12))
    lidar = Survey(folder, Scenario(scene="terrain", seed=13))
    yield note("rocks and a slab under the aerial lidar", _score(lidar).text(6))


def _score(survey: Survey, **changes: Any) -> _Score:
    engine, scene = survey.engine(**changes), survey.simulation.scene
    search = find_objects(engine.surface, engine.settings.object_m)
    to_scene = Transformer.from_crs(engine.crs, scene.site.crs, always_xy=True)
    solids = [Solids(each.solids) for each in scene.features]
    found, others, false = {}, 0, 0
    for each in search.confirmed:
        near = _NEAR + np.reshape(to_scene.transform(each.x, each.y), (2, 1))
        hit = [n for n, own in enumerate(solids, 1) if np.isfinite(own.tops(*near)).any()]
        if hit:
            top_m = np.nanmax(solids[hit[0] - 1].tops(*near)) + scene.site.zero.altitude_m
            found.setdefault(hit[0], each.top_m - top_m)
        elif (scene.heights(*near) > scene.bare_heights(*near) + 0.1).any():
            others += 1
        else:
            false += 1
    return _Score(found, others, false, search.unconfirmed)
