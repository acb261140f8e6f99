"""The grid of heights, its estimators, and the filling of its holes."""

from .surface import BANDS, Surface
from .tiles import TILE, TileKey

__all__ = ["BANDS", "TILE", "Surface", "TileKey"]
