"""Results as tables of text, for the terminal, the dock, the PDFs and the report."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..units import LengthUnit
from .capacity import Capacity
from .quantities import AreaVolumes, Quantities
from .sections import END_AREAS, Sections
from .sums import Difference, VolumeEstimate

NO_DATA = "no data"
PLUS_MINUS = (
    "Each ± is at 95 %. It takes an error that the cells share, such as that of the tide or the "
    "GPS height, to move them all the same way. Sizes are true ones, and not the projection's."
)


@dataclass(frozen=True)
class ResultTable:
    title: str
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    has_total: bool = False  # as its last row

    def lines(self) -> list[str]:
        rows = [self.heads, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        aligned = (
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
        )
        return [f"{self.title}:", *aligned]


def figure_text(value: float) -> str:
    """Gives small figures a decimal."""
    return f"{value:z,.{int(0 < abs(value) < 99.95)}f}".replace("-", "−")


def volume_text(
    volume: VolumeEstimate, convert: Callable[[float], float], decimals: int | None = None
) -> str:
    value, uncertainty = convert(volume.m3), convert(volume.uncertainty_m3)
    if decimals is None:
        decimals = int(0 < max(abs(value), uncertainty) < 99.95)
    uncertainty = math.ceil(uncertainty * 10**decimals - 1e-3) / 10**decimals
    return f"{value:z,.{decimals}f} ± {uncertainty:z,.{decimals}f}".replace("-", "−")


def volume_summary(quantities: Quantities) -> list[str]:
    """Returns the figures that the client asked for, as sentences."""
    about, total = quantities.particulars, quantities.total
    unit, found = about.unit, total.difference

    def text(volume: VolumeEstimate) -> str:
        return f"{volume_text(volume, unit.volume)} {unit.volume_symbol}"

    above = f"{text(found.above)}, over {unit.area_text(found.above_m2)}"
    if dredged := total.dredged:
        removed = f"Removed since {about.earlier}: {text(dredged.above_design)} above the design"
        if total.allowance:
            removed += f", and {text(dredged.in_allowance)} in the allowance"
        return [f"{removed}.", f"Still above the design: {above}."]
    if about.design:
        return [f"Above the design: {above}.", f"Below the design: {text(found.below)}."]
    if about.earlier:
        return [
            f"Since {about.earlier}: {text(found.below)} of cut, and {text(found.above)} of fill."
        ]
    return [f"Above the base: {above}."]


def volume_tables(quantities: Quantities) -> list[ResultTable]:
    about, total = quantities.particulars, quantities.total
    tables = _VolumeTables(quantities)
    if about.design:
        found = [tables.against_design()]
    elif about.earlier:
        found = []
    else:
        found = [tables.difference(f"Against {quantities.base}", "Above", "Below", _main)]
    if total.dredged:
        found.append(tables.dredged())
    if about.earlier:
        found.append(tables.difference(f"Change since {about.earlier}", "Fill", "Cut", _change))
        found.append(tables.detection())
    return found


def _main(area: AreaVolumes) -> Difference:
    return area.difference


def _change(area: AreaVolumes) -> Difference:
    return area.change or area.difference


class _VolumeTables:
    def __init__(self, quantities: Quantities) -> None:
        self._quantities, self._unit = quantities, quantities.particulars.unit
        self._m2, self._m3 = f"({self._unit.area_symbol})", f"({self._unit.volume_symbol})"

    def against_design(self) -> ResultTable:
        title = f"Against {self._quantities.base}"
        table = self.difference(title, "Above", "Below", _main)
        if self._quantities.total.allowance is None:
            return table
        rows = [
            [*row[:2], self._volume(area.allowance, area.difference), *row[2:]]
            for row, area in zip(table.rows, self._areas, strict=True)
        ]
        heads = [*table.heads[:2], f"In allowance {self._m3}", *table.heads[2:]]
        return self._table(
            title, heads, rows, "In allowance is what is still left in the overdredge allowance."
        )

    def difference(
        self, title: str, up: str, down: str, chosen: Callable[[AreaVolumes], Difference]
    ) -> ResultTable:
        heads = [f"{name} {self._m3}" for name in (up, down, "Net")]
        heads += [f"{name} {self._m2}" for name in (up, down, "No data")]
        rows = []
        for area in self._areas:
            found = chosen(area)
            volumes = (self._volume(each, found) for each in (found.above, found.below, found.net))
            sizes = map(self._size, (found.above_m2, found.below_m2, found.no_data_m2))
            rows.append([area.name, *volumes, *sizes])
        return self._table(title, ["Area", *heads], rows)

    def dredged(self) -> ResultTable:
        names = "Above design", "In allowance", "Outside both"
        rows = [
            [
                area.name,
                *(self._volume(each, _change(area)) for each in vars(area.dredged).values()),
            ]
            for area in self._areas
        ]
        note = "These are net volumes, by where the material lay. They add up to cut less fill."
        title = f"Removed since {self._quantities.particulars.earlier}"
        return self._table(title, ["Area", *(f"{name} {self._m3}" for name in names)], rows, note)

    def detection(self) -> ResultTable:
        heads = ["Area", f"Limit ({self._unit.symbol})"]
        heads += [
            f"{name} {self._m3}" for name in ("Sure fill", "Sure cut", "Unsure fill", "Unsure cut")
        ]
        rows = []
        for area in self._areas:
            found = _change(area)
            unsure = found.undetected_above_m3, found.undetected_below_m3
            sure = found.above.m3 - unsure[0], found.below.m3 - unsure[1]
            cells = [
                f"{self._unit.length(found.detection_limit_m):.2f}",
                *(figure_text(round(self._unit.volume(each), 3)) for each in (*sure, *unsure)),
                self._size(found.undetected_m2),
            ]
            rows.append([area.name, *(cells if found.compared_m2 else [NO_DATA] * len(cells))])
        note = (
            "A cell's change is sure if it is larger than the uncertainty of the two surveys "
            "there. The limit is the mean of that uncertainty."
        )
        title = "Change that the surveys can detect"
        return self._table(title, [*heads, f"Unsure {self._m2}"], rows, note)

    @property
    def _areas(self) -> list[AreaVolumes]:
        areas = list(self._quantities.areas)
        return [*areas, self._quantities.total] if len(areas) > 1 else areas

    def _table(
        self, title: str, heads: Sequence[str], rows: Sequence[Sequence[str]], note: str = ""
    ) -> ResultTable:
        return ResultTable(title, heads, rows, note, has_total=len(rows) > 1)

    def _volume(self, volume: VolumeEstimate | None, found: Difference) -> str:
        return volume_text(volume, self._unit.volume) if volume and found.compared_m2 else NO_DATA

    def _size(self, area_m2: float) -> str:
        return figure_text(round(self._unit.area(area_m2), 1))


def water_area_units(unit: LengthUnit) -> tuple[str, Callable[[float], float]]:
    if unit.is_metric:
        return "m²", unit.area
    return "acres", lambda area_m2: unit.acre_feet(area_m2 * unit.metres)


def capacity_table(capacity: Capacity) -> ResultTable:
    about = capacity.particulars
    unit, symbol, full = about.unit, about.unit.capacity_symbol, capacity.stages[-1]
    area_symbol, area_of = water_area_units(unit)
    decimals = unit.capacity_decimals(full.capacity.m3)
    heads = [f"Stage ({unit.symbol})", f"Area ({area_symbol})", f"Capacity ({symbol})"]
    heads += [f"{name} ({symbol})" for name in ("Earlier", "Sediment") if about.earlier]
    rows = [
        [
            f"{unit.length(stage.level_m):z,.2f}".replace("-", "−"),
            f"{area_of(stage.area_m2):,.{0 if unit.is_metric else 2}f}",
            *(
                volume_text(v, unit.capacity, decimals)
                for v in (stage.capacity, stage.earlier, stage.sediment)
                if v
            ),
        ]
        for stage in reversed(capacity.stages)
    ]
    return ResultTable("Stage, area and capacity", heads, rows)


def capacity_summary(capacity: Capacity) -> list[str]:
    about, full = capacity.particulars, capacity.stages[-1]
    unit, decimals = about.unit, about.unit.capacity_decimals(full.capacity.m3)

    def text(volume: VolumeEstimate) -> str:
        return f"{volume_text(volume, unit.capacity, decimals)} {unit.capacity_symbol}"

    lines = [
        f"At {unit.length_text(full.level_m)}, the reservoir holds {text(full.capacity)} and "
        f"covers {unit.area_text(full.area_m2)}."
    ]
    if full.sediment and full.earlier and full.earlier.m3:
        lost = f"{100 * full.sediment.m3 / full.earlier.m3:z.1f} %".replace("-", "−")
        lines.append(
            f"The sediment since {about.earlier} is {text(full.sediment)}, or {lost} of the "
            "capacity then."
        )
    return lines


def section_tables(sections: Sections) -> list[ResultTable]:
    unit, names = sections.particulars.unit, sections.end_areas
    first = "Station" if sections.has_stations else "Line"
    heads = [f"{END_AREAS[name]} ({unit.area_symbol})" for name in names]
    rows = [
        [
            each.name,
            *(_known(unit.area(each.end_areas_m2[name]), 2) for name in names),
            _known(unit.length(each.no_data_m), 1),
        ]
        for each in sections.sections
    ]
    tables = [ResultTable("End areas", [first, *heads, f"No data ({unit.symbol})"], rows)]
    if sections.has_stations and names:
        tables.append(_end_area_volumes(sections))
    return tables


def _end_area_volumes(sections: Sections) -> ResultTable:
    unit, names, all_of = sections.particulars.unit, sections.end_areas, sections.sections

    def text(volume: VolumeEstimate) -> str:
        return NO_DATA if math.isnan(volume.m3) else volume_text(volume, unit.volume)

    columns = [sections.volumes(name) for name in names]
    rows = [
        [f"{all_of[at - 1].name} to {each.name}", *(text(column[at]) for column in columns)]
        for at, each in enumerate(all_of)
        if each.station_m
    ]
    heads = ["Stations", *(f"{END_AREAS[name]} ({unit.volume_symbol})" for name in names)]
    rows.append(["Total", *(text(sections.total(name)) for name in names)])
    note = (
        "Each ± is the surveys' own at 95 %, plus what closer sections show this method to miss. "
        "The volumes from all of the cells are more exact."
    )
    return ResultTable("Volumes by average end areas", heads, rows, note, has_total=True)


def _known(value: float, decimals: int) -> str:
    return NO_DATA if math.isnan(value) else f"{value:z,.{decimals}f}"
