"""The helm of `rossurface live`: a line of guidance in the terminal, and its keys."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import InputError, RosSurfaceError, SettingError
from ..survey.settings import PlanSettings
from .options import FILE
from .output import say

if TYPE_CHECKING:
    from ..engine import Engine, Status
    from ..helm import Guidance, HelmLine, Mark
    from ..helm.swath_edge import CoveredGround
    from ..survey.areas import Area

Command = Callable[..., None]
KEYS = "Keys: n next line, r repeat, l nearest line, e along the edge, m mark."
_STEERING = {"LEFT": "<<< {}", "RIGHT": "{} >>>"}
_REPEAT_S = 1.0
_ANY_CRS = "EPSG:3857"  # to check a file before the survey has a grid


def helm_options(command: Command) -> Command:
    options = (
        click.option(
            "--helm",
            is_flag=True,
            help="Guides a boat that is steered by hand, along lines that are planned over --area.",
        ),
        click.option("--lines", type=FILE, help="Steers along this file's lines instead."),
        click.option(
            "--line-spacing",
            metavar="M",
            help="The distance between the helm's planned lines.  [default: as `plan` chooses]",
        ),
        click.option(
            "--line-direction",
            metavar="DEG",
            help="The bearing of the helm's planned lines.  [default: the shortest route]",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


class TerminalHelm:
    def __init__(
        self,
        engine: Engine,
        areas: Sequence[Area],
        lines: Path | None,
        settings: PlanSettings,
        folder: Path,
    ) -> None:
        """Marks are saved in `folder`. A plan or a file that cannot be used raises at once."""
        from ..helm import Helm, lines_in_file
        from ..survey.planning.planner import plan_survey

        is_planned = settings.spacing_m is not None or settings.direction_deg is not None
        if is_planned and (lines or not areas):
            raise SettingError("--line-spacing and --line-direction need --area, and no --lines.")
        if lines:
            lines_in_file(str(lines), _ANY_CRS)
        self._plan = plan_survey(areas, settings, None) if areas and not lines else None
        self._engine, self._areas, self._file, self._settings = engine, areas, lines, settings
        self._helm, self._crs = Helm(self._covered), ""
        self._marks: list[Mark] = []
        self._marks_path = folder / time.strftime("marks-%Y%m%d-%H%M%S.geojson")
        self._name: str | None = None  # of the last mark, while it is being typed
        self._shown_s = -math.inf
        say(KEYS, err=True)

    def step(self, keys: str, now_s: float) -> str:
        """Follows the boat and takes its own keys. Returns the keys that are not its own."""
        status = self._engine.status()
        if self._engine.crs and (crs := self._engine.crs.to_wkt()) != self._crs:
            self._crs = crs
            self._helm.set_lines(self._lines())
        if status.vehicle and status.underway:
            self._helm.follow(status.vehicle)
        others = "".join(key for key in keys if not self._take(key, status, now_s))
        if problem := self._helm.problem:
            self._helm.problem = ""
            say(problem, err=True)
        if self._name is None and (keys or now_s >= self._shown_s + _REPEAT_S):
            self._shown_s = now_s
            say(f"{'':9}{'Helm':8}{helm_line(self._helm.guidance, status)}", err=True)
        return others

    def _lines(self) -> list[HelmLine]:
        from ..helm import lines_in_file, lines_of_plan

        try:
            if self._file:
                return lines_in_file(str(self._file), self._crs)
        except InputError as error:  # it must not end the survey
            say(str(error), err=True)
        return lines_of_plan(self._plan, self._crs) if self._plan else []

    def _covered(self) -> CoveredGround:
        from ..helm.swath_edge import CoveredGround
        from ..surface.tile_cache import LazyMapping
        from ..survey.shapes import merged

        surface, settings = self._engine.surface, self._settings
        counts = LazyMapping(list(surface.tiles), lambda key: surface.band("count", key))
        area = merged(each.shape_in(self._crs) for each in self._areas) if self._areas else None
        is_single_beam = self._engine.status().sensor_facts.is_single_beam
        return CoveredGround(
            counts,
            surface.cell_m,
            settings.overlap_percent,
            area,
            settings.margin_m,
            is_single_beam,
        )

    def _take(self, key: str, status: Status, now_s: float) -> bool:
        helm = self._helm
        actions = {"n": helm.skip, "r": helm.repeat, "l": helm.take_nearest}
        try:
            if self._name is not None:
                self._type(key)
            elif key in actions:
                actions[key]()
            elif key == "e" and self._crs:
                helm.follow_edge(not helm.follows_edge)
            elif key == "m":
                self._drop_mark(status, now_s)
            else:
                return False
        except RosSurfaceError as error:
            say(str(error), err=True)
        return True

    def _drop_mark(self, status: Status, now_s: float) -> None:
        from ..helm.marks import mark_here, write_marks

        self._marks.append(mark_here(f"Mark {len(self._marks) + 1}", status, self._crs, now_s))
        write_marks(self._marks, self._marks_path)
        self._name = ""
        say(f"{self._marks[-1].name} is made. Type its name, if any, and press Enter.", err=True)

    def _type(self, key: str) -> None:
        from ..helm.marks import write_marks

        name = self._name or ""
        if key not in "\r\n":
            self._name = name[:-1] if key in "\b\x7f" else name + key
            return
        self._marks[-1], self._name = self._marks[-1].named(name), None
        write_marks(self._marks, self._marks_path)
        say(f"{self._marks[-1].name} is saved in {self._marks_path}", err=True)


def helm_line(guidance: Guidance | None, status: Status) -> str:
    if not (underway := status.underway):
        return "no position"
    parts = ["no line"]
    if guidance:
        number, off_m = guidance.number, guidance.steer_right_m
        side = guidance.side.name
        steer = _STEERING.get(side, "{}").format(f"{side} {abs(off_m):.1f} m")
        parts = [
            f"line {number} of {guidance.count}" if guidance.count else f"edge line {number}",
            "on the line" if guidance.is_on_line else steer,
            f"{guidance.to_start_m:.0f} m to its start"
            if guidance.to_start_m
            else f"{guidance.to_end_m:.0f} m to its end",
        ]
    parts += [f"{underway.knots:.1f} kn", f"{round(underway.heading_deg) % 360:03}°"]
    parts.append("no depth" if status.depth_m is None else f"depth {status.depth_m:.1f} m")
    parts += [status.gps.fix.label] if status.gps else []
    return " · ".join([*parts, *["SHALLOW"] * bool(status.alarm)])
