"""What a map must say about its survey, in words for a client."""

import re
from datetime import UTC, datetime

from ..engine import Survey
from ..settings.given_names import names_given_in
from .chart.scale import scale_text
from .contents import Contents

_EARLIEST_S, _LATEST_S = 1e8, 1e10  # a clock outside these was never set
_TYPED_LEVEL = "the datum of the typed water level, "


def survey_dates(survey: Survey) -> str:
    """Returns the days of the survey in UTC, or "" if its soundings have no time."""
    times_s = survey.surface.period_s
    if not all(_EARLIEST_S < each < _LATEST_S for each in times_s):
        return ""
    days = (f"{datetime.fromtimestamp(each, UTC):%Y-%m-%d}" for each in times_s)
    return " to ".join(dict.fromkeys(days))


def datum_for_a_client(text: str) -> str:
    """A client did not type the water level, and knows it as a fact of the day."""
    return text.replace(_TYPED_LEVEL, "the datum in which the water stood at ")


class MapNotes:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._unit = contents, contents.unit
        self._is_wet = contents.shown == "depth"

    @property
    def dates(self) -> str:
        return survey_dates(self._contents.survey)

    @property
    def crs(self) -> str:
        contents = self._contents
        if grid := contents.choices.fitted_grid:
            rms = grid.unit.length_text(grid.rms_m, 3)
            return f"Site grid in {grid.unit.plural}, from {len(grid.residuals)} points ({rms} RMS)"
        name, code = contents.projection.crs.name, contents.tags["CRS"]
        if "[" in code:  # it is WKT, as the CRS has no code
            return "A custom projection" if name == "unknown" else name
        return f"{name} ({code})"

    @property
    def vertical_datum(self) -> str:
        contents, level_m = self._contents, self._contents.survey.water_level_m
        if vertical := contents.heights.crs:
            text, correction = vertical.name, contents.survey.height_correction
            text += f"; {self._unit.restate(correction.text)}" if correction.shift_m else ""
        else:
            names = names_given_in(contents.survey.settings)
            text = datum_for_a_client(contents.tags["VERTICAL_REFERENCE"])
            text = self._unit.restate(text, names)
            text = re.sub(f"^{self._unit.plural} (above|in) ", "", text)
            text = text[:1].upper() + text[1:]
        level = contents.heights.of("elevation", level_m) if self._is_wet else 0
        if self._is_wet and contents.choices.depth_level_m is not None:
            zero = f"the level {level:.2f} {self._unit.symbol}" if level else "that datum"
            return f"{text.partition('; depths below')[0]}; depths below {zero}"
        if level and "depths below" not in text:
            is_stated = "the water stood at" in text and not contents.heights.shift_m
            zero = (
                "that water" if is_stated else f"a water level of {level:.2f} {self._unit.symbol}"
            )
            text += f"; depths below {zero}"
        return text

    @property
    def units(self) -> str:
        return f"{'Depths' if self._is_wet else 'Heights'} in {self._unit.plural}"

    @property
    def scale(self) -> str:
        return scale_text(self._contents.scale, self._unit)

    @property
    def remarks(self) -> list[str]:
        contents = self._contents
        every = f"Contours every {contents.interval:g} {self._unit.symbol}"
        side = "deeper water" if self._is_wet else "lower ground"
        safe = f", smoothed only towards {side}" if contents.has_safe_contours else ""
        lines = [f"{every}{safe}."]
        if contents.has_soundings and self._is_wet:
            lines.append("Soundings are the least depths, rounded down.")
            if not contents.selected.is_confirmed.all():
                lines.append("A sounding with ? is an unconfirmed shoal. Treat it as real.")
        elif contents.has_soundings and contents.is_terrain:
            lines.append("Spot heights and contours are those of the bare ground.")
        elif contents.has_soundings:
            lines.append("Spot heights are the highest points, rounded up.")
        if contents.lake or contents.survey.settings.fill_cells:
            lines.append("Between the measurements, the surface is interpolated.")
        return lines

    def all_lines(self) -> list[str]:
        surveyed = [f"Surveyed {self.dates}."] if self.dates else []
        datum = f"Vertical datum: {self.vertical_datum}"
        facts = self.units, datum, f"CRS: {self.crs}", f"Drawn for {self.scale}"
        return [*surveyed, *(f"{each}." for each in facts), *self.remarks]
