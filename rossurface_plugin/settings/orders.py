"""The orders of IHO S-44, edition 6. Each limit is at 95 % confidence."""

from dataclasses import dataclass
from typing import Any

_DEEP_M = 40


@dataclass(frozen=True)
class Order:
    label: str
    fixed_m: float  # a in the standard's TVU formula
    depth_share: float  # b in that formula
    across_m: float  # the fixed part of the THU
    across_share: float  # the part of the THU that grows with depth
    coverage: float  # the share of the area that must be sounded
    cube_m: float | None  # the smallest cubic feature that must be detected
    cube_share: float = 0.0  # in deep water, that feature's size as a share of the depth

    @property
    def feature(self) -> str:
        """The size of that feature in words, or empty if the order asks for none."""
        deep = f", or {100 * self.cube_share:g} % of the depth beyond {_DEEP_M} m"
        return f"{self.cube_m:g} m{deep if self.cube_share else ''}" if self.cube_m else ""

    def feature_m(self, depth_m: float) -> float | None:
        return self.cube_share * depth_m if self.cube_share and depth_m > _DEEP_M else self.cube_m

    def vertical_m(self, depth_m: Any) -> Any:
        return (self.fixed_m**2 + (self.depth_share * depth_m) ** 2) ** 0.5

    def horizontal_m(self, depth_m: Any) -> Any:
        return self.across_m + self.across_share * depth_m


ORDERS = {
    "exclusive": Order("Exclusive Order", 0.15, 0.0075, 1, 0, 2.0, 0.5),
    "special": Order("Special Order", 0.25, 0.0075, 2, 0, 1.0, 1.0),
    "1a": Order("Order 1a", 0.5, 0.013, 5, 0.05, 1.0, 2.0, 0.1),
    "1b": Order("Order 1b", 0.5, 0.013, 5, 0.05, 0.05, None),
    "2": Order("Order 2", 1.0, 0.023, 20, 0.1, 0.05, None),
}
ENOUGH_SOUNDINGS = 5  # in a cell, by NOAA's specifications
ENOUGH_SHARE = 0.95  # the share of cells that must have that many
