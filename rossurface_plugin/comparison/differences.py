"""Each cell's elevation, less the reference's at the cell's centre."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pyproj import CRS, Transformer

from ..errors import InputError
from ..kernel import Floats
from ..simulator.scenes import Scene
from ..simulator.scenes.raster import Raster


@dataclass(frozen=True)
class Errors:
    """In metres. A positive bias is too high, or too shallow. Percentiles ignore the sign."""

    cells: int
    bias: float
    rms: float
    median: float
    p80: float
    p95: float
    p99: float
    worst: float

    @classmethod
    def of(cls, differences: Floats) -> "Errors | None":
        known = differences[~np.isnan(differences)].astype(float)
        if not len(known):
            return None
        percentiles = np.percentile(np.abs(known), [50, 80, 95, 99, 100]).tolist()
        return cls(len(known), float(known.mean()), float(np.sqrt(np.mean(known**2))), *percentiles)


@dataclass(frozen=True)
class Comparison:
    surface: Raster
    reference: str
    differences: Floats  # one a cell of the surface; NaN where either has no height
    is_measured: NDArray[np.bool_]  # in both, where the reference is a surface too
    warning: str = ""

    def __post_init__(self) -> None:
        if np.isnan(self.differences).all():
            raise InputError(
                f"{self.surface.path} and {self.reference} share no ground: check that they are "
                "of one place."
            )

    @property
    def measured(self) -> Errors | None:
        return Errors.of(self.differences[self.is_measured])

    @property
    def filled(self) -> Errors | None:
        return Errors.of(self.differences[~self.is_measured])


def against_scene(surface: Raster, scene: Scene) -> Comparison:
    known = ~np.isnan(surface.heights)
    east, north = centres_in(scene.site.crs, surface, known)
    near = scene.is_near(east, north)
    truth = np.full(len(east), np.nan)
    truth[near] = scene.heights(east[near], north[near]) + scene.site.zero.altitude_m
    differences = np.full(known.shape, np.nan)
    differences[known] = surface.heights[known] - truth
    return Comparison(surface, f"the scene {scene.name}", differences, surface.is_measured)


def against_surface(surface: Raster, earlier: Raster) -> Comparison:
    known = ~np.isnan(surface.heights)
    x, y = centres_in(earlier.crs, surface, known)
    differences, is_measured = np.full(known.shape, np.nan), surface.is_measured.copy()
    differences[known] = surface.heights[known] - earlier.sample(x, y)
    is_measured[known] &= earlier.sample(x, y, earlier.is_measured) > 0.5
    ours, theirs = (each.tags.get("VERTICAL_REFERENCE") for each in (surface, earlier))
    warning = ""
    if ours and theirs and ours != theirs:
        warning = f"The heights may not share a zero: {ours[:120]}, against {theirs[:120]}."
    return Comparison(surface, str(earlier.path), differences, is_measured, warning)


def centres_in(crs: CRS, surface: Raster, cells: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    rows, columns = np.array(np.nonzero(cells), float)
    transformer = Transformer.from_crs(surface.crs, crs, always_xy=True)
    return transformer.transform(*surface.centres(rows, columns))
