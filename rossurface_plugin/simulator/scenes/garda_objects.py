"""The twelve objects of the lake's shallow south-western corner."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...events import GeodeticPosition, Triple
from ...kernel import Floats
from ..rotations import turned
from ..site import SceneFrame
from .ground import Ground
from .scene import Feature
from .solids import Solid, box, cylinder, ellipsoid

_SUNK_M = 0.5  # how far an object reaches into the bed, so that no slope opens a gap under it
_PIPE_ENDS = np.array([(150.0, 330.0, -11.7), (555.0, 459.0, -17.0)])
_PIPE_M, _PIPE_PROUD_M, _PIPE_LENGTHS = 0.8, 0.5, 60


@dataclass(frozen=True)
class _ObjectFrame:
    """Where one object lies. Its parts are given forward of there, to the right, and up."""

    east: float
    north: float
    bed: float
    heading_deg: float

    def at(self, forward: float, right: float, up: float) -> Triple:
        east, north = turned(right, forward, math.radians(self.heading_deg))
        return self.east + east, self.north + north, self.bed + up

    def block(
        self,
        forward: float,
        right: float,
        size_m: Triple,
        turn_deg: float = 0,
        foot: float = -_SUNK_M,
    ) -> Solid:
        """The size is length, width, and the top's height over the bed."""
        length, width, top = size_m
        centre = self.at(forward, right, (top + foot) / 2)
        return box(centre, (length, width, top - foot), self.heading_deg + turn_deg)


def _motorboat(frame: _ObjectFrame) -> Iterator[Solid]:
    yield frame.block(-0.75, 0, (7.5, 3.0, 1.4))
    yield frame.block(3.0, 0, (3 / math.sqrt(2), 3 / math.sqrt(2), 1.4), turn_deg=45)  # the bow
    yield frame.block(-0.5, 0, (2.6, 2.0, 2.6))  # the wheelhouse


def _car(frame: _ObjectFrame) -> Iterator[Solid]:
    yield frame.block(0, 0, (4.3, 1.75, 0.8))
    yield frame.block(-0.3, 0, (2.2, 1.55, 1.3))


def _container(frame: _ObjectFrame) -> Iterator[Solid]:
    yield frame.block(0, 0, (6.06, 2.44, 2.4))


def _aircraft(frame: _ObjectFrame) -> Iterator[Solid]:
    yield cylinder(frame.at(-0.8, 0, 0.6), frame.at(3.2, 0, 0.6), 1.3)
    yield cylinder(frame.at(-4.8, 0, 0.75), frame.at(-0.8, 0, 0.65), 0.7)
    yield frame.block(0.8, 0, (1.5, 11.0, 1.4), foot=1.22)  # the wing
    yield frame.block(-4.3, 0, (0.9, 3.4, 0.95), foot=0.85)  # the tailplane
    yield frame.block(-4.4, 0, (1.1, 0.14, 2.2), foot=0.8)  # the fin


def _rowing_boat(frame: _ObjectFrame) -> Iterator[Solid]:
    yield ellipsoid(frame.at(0, 0, 0), (4.0, 1.4, 1.0), frame.heading_deg)


def _reef(frame: _ObjectFrame) -> Iterator[Solid]:
    for forward in (-3.5, 0, 3.5):
        for right in (-3.5, 0, 3.5):
            yield frame.block(forward, right, (2, 2, 1.8), foot=-0.2)


def _mooring(frame: _ObjectFrame) -> Iterator[Solid]:
    yield frame.block(0, 0, (1.5, 1.5, 0.8))


def _drums(frame: _ObjectFrame) -> Iterator[Solid]:
    for forward in (-1.8, -0.6, 0.6, 1.8):
        for right in (-1.2, 0, 1.2):
            yield cylinder(frame.at(forward, right, -_SUNK_M), frame.at(forward, right, 1.2), 0.6)
    yield cylinder(frame.at(3.2, -0.8, 0.25), frame.at(4.2, -0.1, 0.25), 0.6)
    yield cylinder(frame.at(0.4, 2.6, 0.25), frame.at(0.1, 3.8, 0.25), 0.6)


_Build = Callable[[_ObjectFrame], Iterator[Solid]]
# Name, latitude, longitude, the bed's depth, the height over the bed, heading and build.
_OBJECTS: list[tuple[str, float, float, float, float, float, _Build]] = [
    ("Motorboat wreck", 45.498744, 10.652262, 12.3, 2.6, 35, _motorboat),
    ("Car", 45.498384, 10.654437, 14.6, 1.3, 160, _car),
    ("Container", 45.500094, 10.653286, 13.8, 2.4, 20, _container),
    ("Light aircraft", 45.499734, 10.655205, 16.0, 2.2, 300, _aircraft),
    ("Rowing boat", 45.497934, 10.652838, 12.7, 0.5, 70, _rowing_boat),
    ("Artificial reef", 45.498114, 10.655461, 14.8, 1.8, 12, _reef),
    ("Mooring block", 45.500991, 10.653437, 13.9, 0.8, 0, _mooring),
    ("Mooring block", 45.500991, 10.653693, 14.4, 0.8, 25, _mooring),
    ("Mooring block", 45.500991, 10.653949, 14.9, 0.8, 50, _mooring),
    ("Mooring block", 45.500991, 10.654205, 15.4, 0.8, 75, _mooring),
    ("Oil drums", 45.500724, 10.651623, 13.4, 1.2, 50, _drums),
]


def pins(site: SceneFrame) -> list[Triple]:
    """Returns the points that the bed must pass through to put each object at its depth."""
    places = [
        (GeodeticPosition(latitude, longitude, 0), depth)
        for _, latitude, longitude, depth, *_ in _OBJECTS
    ]
    return [(*site.local(place)[:2], -depth) for place, depth in places] + _PIPE_ENDS.tolist()


def features(site: SceneFrame, ground: Ground, pipe_span_m: float) -> list[Feature]:
    found = []
    for name, latitude, longitude, _, proud_m, heading_deg, build in _OBJECTS:
        east, north, _ = site.local(GeodeticPosition(latitude, longitude, 0))
        bed = ground.height(east, north)
        solids = list(build(_ObjectFrame(east, north, bed, heading_deg)))
        found.append(Feature(name, east, north, proud_m, solids))
    return [*found, _pipeline(ground, pipe_span_m)]


def _pipeline(ground: Ground, span_m: float) -> Feature:
    """The pipe rests on the highest ground within `span_m`."""
    start, end = _PIPE_ENDS[:, :2]
    joints = np.linspace(start, end, _PIPE_LENGTHS + 1)
    ahead: Floats = (end - start) / np.linalg.norm(end - start)
    rests = [ground.heights(*(joints + m * ahead).T) for m in np.linspace(-0.5, 0.5, 15) * span_m]
    axis = np.column_stack([joints, np.max(rests, axis=0) + _PIPE_PROUD_M - _PIPE_M / 2])
    overlap = np.append(ahead, 0) * 0.02
    lengths = [cylinder(a - overlap, b + overlap, _PIPE_M) for a, b in pairwise(axis)]
    east, north = joints[_PIPE_LENGTHS // 2]
    return Feature("Pipeline", east, north, _PIPE_PROUD_M, lengths, is_draped=True)
