"""Shoal returns on their way into the surface's log, and out of it when a line confirms them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..events import Triple
from ..georeference import Georeferencer
from ..kernel import Bytes, Floats, Integers
from ..navigation import TimedScan
from ..sensors import PointStatus
from ..sensors.scan import Shoal
from ..surface import Surface
from ..surface.attributes import SoundingAttributes
from ..surface.nearby import values_near
from ..surface.shoals import ShoalEcho, is_a_cluster

_LEG_M = 2.0  # the track is measured in legs this long, so that a GPS's noise adds nothing
_SAME_GROUND_M = 1.5


class Returns(NamedTuple):
    """Returns in the grid, with all that the surface and an export take of them."""

    points: Floats
    times_s: Floats
    attributes: SoundingAttributes
    arrivals_s: Floats

    def part(self, rows: Integers) -> "Returns":
        attributes = self.attributes.part(rows)
        return Returns(self.points[rows], self.times_s[rows], attributes, self.arrivals_s[rows])


class Track(NamedTuple):
    """The rows of a table that the spike filter has judged, in order."""

    rows: Integers = np.zeros(0, np.int64)
    depths_m: Floats = np.zeros(0)
    shoals: Mapping[int, Shoal] = {}  # by the place in `rows`


class Odometer:
    """It tells one line from the next without a clock: the vehicle went away and came back."""

    def __init__(self) -> None:
        self.pings, self.track_m, self.step_m = 0, 0.0, 0.0
        self._start: tuple[float, float, int] | None = None  # of the leg: x, y and ping

    def move(self, x: float, y: float) -> None:
        self.pings += 1
        start = self._start = self._start or (x, y, self.pings)
        if (leg_m := math.hypot(x - start[0], y - start[1])) >= _LEG_M:
            self.track_m, self.step_m = self.track_m + leg_m, leg_m / (self.pings - start[2])
            self._start = x, y, self.pings


class ShoalKeeper:
    """It lasts as long as one surface."""

    def __init__(self, is_rejected: Callable[[Returns], bool]) -> None:
        self.odometer, self._is_rejected = Odometer(), is_rejected

    def take_scan(
        self,
        timed: TimedScan,
        surface: Surface,
        georeferencer: Georeferencer,
        describe: Callable[[TimedScan, Floats], Returns],
    ) -> Iterator[Returns]:
        """Yields the dropped returns, of this scan or an earlier one, that are now confirmed."""
        scan, shoals, latest = timed.scan, _shoals_only(timed), georeferencer.latest
        points = georeferencer.place(shoals)
        georeferencer.latest = latest  # the clearance is not measured to a spike
        if not len(points):
            return
        sensor, odometer = georeferencer.viewpoint(shoals, points), self.odometer
        if not scan.kept:
            odometer.move(*sensor[:2])
        placed, beams = (
            describe(shoals, points),
            np.flatnonzero(shoals.scan.statuses == PointStatus.KEPT),
        )
        step_m = None if scan.cone_rad is None else odometer.step_m
        for shoal in scan.shoals:
            rows = np.flatnonzero((shoal.beams.start <= beams) & (beams < shoal.beams.stop))
            verdict = scan.statuses[shoal.beams.start]
            if len(rows) and verdict in (PointStatus.KEPT, PointStatus.SPIKE):
                own = placed.part(rows)
                echo = _echo(shoal, own, sensor, odometer, step_m)
                echo.is_kept = bool(verdict == PointStatus.KEPT)
                yield from self._take(echo, own, surface, odometer.pings)

    def take_track(
        self, track: Track, surface: Surface, table: Returns, statuses: Bytes
    ) -> Iterator[Returns]:
        """As `take_scan`, for a table whose other rows are in the surface already."""
        if not track.shoals:
            return
        odometer, pings = self.odometer, self.odometer.pings + len(track.rows)
        places = table.points[track.rows, :2].tolist()
        for at, (x, y) in enumerate(places):
            odometer.move(x, y)
            shoal = track.shoals.get(at)
            if shoal and (verdict := statuses[track.rows[at]]) in (
                PointStatus.KEPT,
                PointStatus.SPIKE,
            ):
                own = table.part(track.rows[at : at + 1])
                sensor = x, y, own.points.item(0, 2) + track.depths_m.item(at)
                echo = _echo(shoal, own, sensor, odometer, odometer.step_m)
                echo.is_kept = bool(verdict == PointStatus.KEPT)
                yield from self._take(echo, own, surface, pings)

    def _take(
        self, echo: ShoalEcho, own: Returns, surface: Surface, pings: int
    ) -> Iterator[Returns]:
        if not echo.is_kept:
            if self._is_rejected(own):
                return
            if echo.step_m is not None and not echo.is_ringing and _meets_ground(echo, surface):
                yield own
                return
            echo.held = own
        confirmed, others = surface.shoals.add(echo, pings)
        for each in confirmed:
            if each.held:
                each.is_kept, held, each.held = True, each.held, None
                yield held
        if others or is_a_cluster([echo]):
            for each in (echo, *others):
                if each.held and not each.is_left_open:
                    each.is_left_open = True
                    surface.leave_open(each.held.points)


def _shoals_only(timed: TimedScan) -> TimedScan:
    """A copy of the scan in which just its shoals are kept, so that they can be placed."""
    scan = timed.scan
    statuses = np.full_like(scan.statuses, PointStatus.NOT_SAMPLED)
    for shoal in scan.shoals:
        statuses[shoal.beams] = PointStatus.KEPT
    return replace(timed, scan=replace(scan, statuses=statuses))


def _meets_ground(echo: ShoalEcho, surface: Surface) -> bool:
    """Whether ground at this height was measured beside it, as where a line clips a reef."""
    heights = values_near(surface, ["elevation"], echo.x, echo.y, _SAME_GROUND_M)
    return bool(np.any(np.abs(heights - echo.top_m) <= echo.agreement_m))


def _echo(
    shoal: Shoal, own: Returns, sensor: Triple, odometer: Odometer, step_m: float | None
) -> ShoalEcho:
    xs, ys, heights = own.points.T.tolist()
    top = heights.index(max(heights))
    place = xs[top], ys[top], heights[top]
    down_m = sensor[2] - heights[top]
    return ShoalEcho(
        *place,
        rise_m=shoal.rise_m * abs(down_m) / max(math.dist(sensor, place), 1e-6),
        down_m=down_m,
        bounds=(min(xs), min(ys), max(xs), max(ys)),
        soundings=len(xs),
        track_m=odometer.track_m,
        ping=odometer.pings,
        step_m=step_m,
        pings=shoal.pings,
        is_dense=shoal.is_dense,
        is_ringing=shoal.is_ringing,
        is_aerated=shoal.is_aerated,
    )
