"""The looks that show a band. A drawn tile carries the values of the chosen look alone."""

from collections.abc import Callable
from dataclasses import dataclass

from ..kernel import Heights
from ..settings import Settings
from ..settings.orders import ORDERS
from ..surface.grades import GRADED_BANDS, NO_UNCERTAINTY, CellGrade, Marks
from ..surface.surface import Surface
from ..surface.tiles import Measured, TileKey
from . import legend
from .legend import Limits

_NEEDS_CUBE = "This look needs the CUBE estimator, under Grid."


@dataclass(frozen=True)
class BandSource:
    """All that a look's values may depend on. When it changes, every tile is sent again."""

    look: str
    settings: Settings
    water_level_m: float | None


@dataclass(frozen=True)
class BandMode:
    title: str
    unit: str
    values: Callable[[Surface, TileKey, BandSource], Heights]
    limits: Callable[[Heights, Limits | None], Limits]  # of some values, and those now shown
    lack: str  # why no cell has a value


def _band(name: str) -> Callable[[Surface, TileKey, BandSource], Heights]:
    return lambda surface, key, _: surface.band(name, key)


def _grades(surface: Surface, key: TileKey, source: BandSource) -> Heights:
    if "uncertainty" not in surface.bands:
        return surface.band("uncertainty", key)
    bands, order = surface.read(GRADED_BANDS, key), ORDERS[source.settings.order]
    return Marks.of(bands, order, source.water_level_m).grades


def _disagreement_limits(values: Heights, shown: Limits | None) -> Limits:
    """Within bounds, so that neither noise looks alarming nor a wreck's side hides a fault."""
    return 0, min(legend.from_zero(values, shown, 0.2), 0.5)


def _around(least_span: float) -> Callable[[Heights, Limits | None], Limits]:
    return lambda values, shown: legend.round_limits(values, shown, least_span, stray_share=0.02)


_NO_UNCERTAINTY = "These soundings state no uncertainty."
BAND_MODES = {
    "uncertainty": BandMode(
        "Vertical uncertainty, 95 %", "m", _band("uncertainty"), _around(0.08), _NO_UNCERTAINTY
    ),
    "horizontal_uncertainty": BandMode(
        "Horizontal uncertainty, 95 %",
        "m",
        _band("horizontal_uncertainty"),
        _around(0.4),
        _NO_UNCERTAINTY,
    ),
    "order": BandMode(
        "IHO order", "", _grades, lambda *_: (0, max(CellGrade).value), NO_UNCERTAINTY
    ),
    "hypotheses": BandMode("Hypotheses", "", _band("hypotheses"), lambda *_: (1, 4), _NEEDS_CUBE),
    "strength": BandMode("Strength", "%", _band("strength"), lambda *_: (0.25, 1), _NEEDS_CUBE),
    "disagreement": BandMode(
        "Between passes",
        "m",
        _band("disagreement"),
        _disagreement_limits,
        "No ground has been measured by two passes yet.",
    ),
    "backscatter": BandMode(
        "Backscatter", "dB", _band("backscatter"), _around(4), "The sensor gives no intensities."
    ),
}


def to_draw(surface: Surface, key: TileKey, source: BandSource | None) -> Measured:
    tile = surface.measured(key)
    if source is None:
        return tile
    return tile._replace(look=(source.look, BAND_MODES[source.look].values(surface, key, source)))
