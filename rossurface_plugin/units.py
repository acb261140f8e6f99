"""The units in which results are shown and exported. All calculation is in metres."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

_Value = TypeVar("_Value")  # a number or an array

HEIGHT_UNIT = "HEIGHT_UNIT"  # the tag of an export. A file without it is in metres

_FIGURE = r"[-+−]?\d+(?:,\d{3})*(?:\.\d+)?"
_METRIC = re.compile(
    rf"(?<![\w.])(?:({_FIGURE})( to | × | ?– ?))?({_FIGURE}) (km²|m²|m³|ha|km|cm|m)(?![\w/²³]|\.\w)"
)
_QUOTED = r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*")(?!\w)"""
_PATH = r"(?<![\w/])(?:[A-Za-z]:)?[/\\](?:(?!\. )[^\n]){0,260}?\.[A-Za-z]\w{1,6}\b"
_SQUARE_METRES_IN = {"m²": 1, "ha": 1e4, "km²": 1e6}
_SQUARE_FEET_IN_ACRE = 43_560
_CUBIC_FEET_IN_YARD = 27
_FEET_IN_MILE = 5280
_FOOT_DECIMALS = 2


@dataclass(frozen=True)
class LengthUnit:
    """Areas are in this unit squared. With feet, volumes are in cubic yards."""

    key: str  # as --units takes it
    symbol: str  # beside a figure
    plural: str
    name: str  # in the EPSG register
    epsg: int
    metres: float

    @property
    def is_metric(self) -> bool:
        return self.metres == 1

    @property
    def in_files(self) -> str:
        """The unit of a raster's band, as GDAL spells it."""
        return self.name if self.key == "us-ft" else self.key

    @property
    def area_symbol(self) -> str:
        return f"{self.symbol}²"

    @property
    def volume_symbol(self) -> str:
        return "m³" if self.is_metric else "yd³"

    def length(self, length_m: _Value) -> _Value:
        return _divided(length_m, self.metres)

    def in_metres(self, length: _Value) -> _Value:
        return _divided(length, 1 / self.metres)

    def area(self, area_m2: _Value) -> _Value:
        return _divided(area_m2, self.metres**2)

    def volume(self, volume_m3: _Value) -> _Value:
        return _divided(volume_m3, 1 if self.is_metric else self.metres**3 * _CUBIC_FEET_IN_YARD)

    def acre_feet(self, volume_m3: _Value) -> _Value:
        """The capacity of a reservoir is given in these, wherever feet are used."""
        return _divided(volume_m3, self.metres**3 * _SQUARE_FEET_IN_ACRE)

    @property
    def capacity_symbol(self) -> str:
        return "m³" if self.is_metric else "acre-ft"

    def capacity(self, volume_m3: _Value) -> _Value:
        return volume_m3 if self.is_metric else self.acre_feet(volume_m3)

    def capacity_decimals(self, volume_m3: float) -> int:
        """Returns the decimals that give a reservoir's capacity at least three figures."""
        size = abs(self.capacity(volume_m3))
        return int(size < 9.995) + int(size < 99.95)

    def capacity_text(self, volume_m3: float, decimals: int | None = None) -> str:
        decimals = self.capacity_decimals(volume_m3) if decimals is None else decimals
        return f"{self.capacity(volume_m3):,.{decimals}f} {self.capacity_symbol}"

    def length_text(self, length_m: float, decimals: int = 2) -> str:
        return f"{self.length(length_m):,.{decimals}f} {self.symbol}"

    def size_text(self, length_m: float) -> str:
        """Gives a cell, a gap or a limit to three figures."""
        return f"{float(f'{self.length(length_m):.3g}'):g} {self.symbol}"

    def distance_text(self, length_m: float) -> str:
        """Gives a long distance in kilometres or in miles."""
        long, symbol = (1000, "km") if self.is_metric else (_FEET_IN_MILE, "mi")
        length = self.length(length_m)
        return f"{length / long:,.1f} {symbol}" if length >= long else f"{length:.0f} {self.symbol}"

    def area_text(self, area_m2: float) -> str:
        """Gives a large area in hectares and square kilometres, or in acres."""
        area = self.area(area_m2)
        if not self.is_metric:
            acres = area / _SQUARE_FEET_IN_ACRE
            return f"{acres:,.2f} acres" if acres >= 1 else f"{area:,.0f} ft²"
        if area >= 1e6:
            return f"{area / 1e6:,.2f} km²"
        return f"{area / 1e4:.2f} ha" if area >= 1e4 else f"{area:,.0f} m²"

    def volume_text(self, volume_m3: float, decimals: int = 0) -> str:
        return f"{self.volume(volume_m3):,.{decimals}f} {self.volume_symbol}"

    def typed_lengths(self, text: str) -> str:
        """Converts a setting's lengths, which commas separate. A word such as `off` stays."""
        if self.is_metric:
            return text
        number = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
        return re.sub(number, lambda found: f"{round(self.length(float(found[0])), 3):.12g}", text)

    def datum_text(self, text: str) -> str:
        """Turns a survey's `metres above ...` into this unit. `datum_in_metres` undoes that."""
        return re.sub(f"^{METRE.plural}", self.plural, text)

    def restate(self, sentence: str, names: Iterable[str] = ()) -> str:
        """Converts each metric figure in a sentence that a lower layer has written.

        Paths, quoted text and the `names` that the user gave, such as an area's, stay as they are.
        The figures are already rounded, so they keep only the digits that are still known.
        Anything exact must be converted from its value.
        """
        if self.is_metric:
            return sentence
        at_risk = sorted({each for each in names if _METRIC.search(each)}, key=len, reverse=True)
        own = (rf"(?<![\w.]){re.escape(each)}(?!\w)" for each in at_risk)
        parts = re.split(f"({'|'.join([*own, _QUOTED, _PATH])})", sentence)
        parts[::2] = map(self._restated_text, parts[::2])
        return "".join(parts)

    def _restated_text(self, text: str) -> str:
        text = re.sub(r"\bmetres(?= (above|in) )", self.plural, text)
        return _METRIC.sub(self._restated, text)

    def _restated(self, found: re.Match[str]) -> str:
        first, joint, last, symbol = found.groups()
        start = self._figure(first, symbol, has_symbol=False) + joint if first else ""
        return start + self._figure(last, symbol, has_symbol=True)

    def _figure(self, text: str, symbol: str, has_symbol: bool) -> str:
        value = float(text.replace(",", "").replace("−", "-"))
        decimals = len(text.partition(".")[2])
        if symbol in _SQUARE_METRES_IN:
            return self._rounded_area(value * _SQUARE_METRES_IN[symbol], symbol, decimals)
        if symbol == "m³":
            return self.volume_text(value)
        if symbol == "km":
            return f"{self.length(value * 1000) / _FEET_IN_MILE:,.1f} mi"
        if symbol == "cm":
            value, decimals = value / 100, decimals + 2
        length = self.length(value)
        # A centimetre is three hundredths of a foot, so it gives only the tenths.
        decimals = min(decimals - 1, _FOOT_DECIMALS) if decimals > 1 else decimals
        decimals = max(decimals, int(0 < abs(length) < 10) + int(0 < abs(length) < 1))
        sign = "+" if text.startswith("+") else ""
        return f"{length:{sign},.{decimals}f}" + (f" {self.symbol}" if has_symbol else "")

    def _rounded_area(self, area_m2: float, symbol: str, decimals: int) -> str:
        """The area was rounded to so many decimals of the unit `symbol`."""
        area, step = self.area(area_m2), self.area(_SQUARE_METRES_IN[symbol] / 10**decimals)
        size, name = (1, "ft²") if area < _SQUARE_FEET_IN_ACRE else (_SQUARE_FEET_IN_ACRE, "acres")
        known = min(math.floor(0.1 - math.log10(step / size)), 2)
        return f"{round(area / size, known):,.{max(known, 0)}f} {name}"


METRE = LengthUnit("m", "m", "metres", "metre", 9001, 1.0)
FOOT = LengthUnit("ft", "ft", "feet", "foot", 9002, 0.3048)
US_FOOT = LengthUnit("us-ft", "ft", "US survey feet", "US survey foot", 9003, 1200 / 3937)
UNITS = {unit.key: unit for unit in (METRE, FOOT, US_FOOT)}
UNIT_LABELS = {"m": "Metres", "ft": "Feet", "us-ft": "US survey feet"}

_SPELLINGS = {
    **dict.fromkeys(("meter", "meters"), METRE),
    **dict.fromkeys(("international foot", "international feet"), FOOT),
    **dict.fromkeys(("ftus", "usft", "us ft", "foot_us", "us_survey_foot"), US_FOOT),
    **{
        text.lower(): unit for unit in UNITS.values() for text in (unit.key, unit.name, unit.plural)
    },
}


def unit_named(text: str | None) -> LengthUnit | None:
    """Returns the unit that a file names in any usual spelling."""
    return _SPELLINGS.get((text or "").strip().lower())


def datum_in_metres(text: str) -> str:
    """Returns an export's description of its datum as the survey had it, so that two compare."""
    return re.sub(f"^({FOOT.plural}|{US_FOOT.plural})", METRE.plural, text)


def unit_of_crs(crs: Any) -> LengthUnit:
    """Returns the unit of a pyproj CRS's heights, or else of its x and y.

    It is the metre for degrees, and for rare units such as the chain.
    """
    if not (axes := [axis for axis in crs.axis_info if axis.unit_name != "degree"]):
        return METRE
    size_m = axes[-1].unit_conversion_factor
    found = (unit for unit in UNITS.values() if math.isclose(unit.metres, size_m, rel_tol=1e-7))
    return next(found, METRE)


def _divided(value: Any, divisor: float) -> Any:
    return value if divisor == 1 else value / divisor
