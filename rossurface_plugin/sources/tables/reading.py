"""Reads a table of soundings. Each guess is reported, and an ambiguous table is refused."""

from collections import Counter
from collections.abc import Sized
from dataclasses import replace
from itertools import chain

import numpy as np

from ...errors import InputError
from ...events import TableRows, VerticalReference
from ...kernel import Floats
from ...navigation.feet import are_feet_usual
from ...settings import Settings
from ...text.columns import ColumnReader, Columns, Mask
from . import Table
from .depth_signs import depth_sign, false_drying_heights, usual_value
from .depth_units import metres_in_column, metres_in_unit
from .fixes import place_between_fixes, says_no
from .header import check_later_headers, count_title_rows, sounding_table
from .layout import COLUMNS_SETTING, Layout, titles_key, with_choices
from .no_echo import find_no_echo
from .own_export import our_column, stated_datum
from .positions import hemisphere_columns, to_degrees
from .roles import find_roles
from .row_times import RowTimes, add_time_roles, time_columns
from .table_text import TableText

_FARTHEST_M = 9990.0  # −9999 and the like stand for no value


def read_table(text: TableText, settings: Settings) -> Table:
    sample = sounding_table(text.path, text.sample())
    layout = Layout(text.path, sample, with_choices(settings, titles_key(sample)))
    return TableReader(text, layout).read()


class TableReader:
    """It fills in the layout as it goes, so a preview can show how far it came before an error."""

    def __init__(self, text: TableText, layout: Layout) -> None:
        self._text, self._layout = text, layout
        self._skipped = Counter({"above the table": count_title_rows(layout.sample)})
        self._is_good: Mask = np.zeros(0, bool)
        self._unit_m = 1.0

    def read(self) -> Table:
        layout = self._layout
        layout.warnings += filter(None, [self._text.damage])
        find_roles(layout)
        add_time_roles(layout)
        layout.assumed.append(", ".join(map(layout.named, (*layout.pair, layout.value))))
        layout.assumed += [f"the sheet {self._text.sheet!r}"] if self._text.sheet else []
        columns = self._read_columns()
        times = RowTimes(layout, columns)
        times_s = times.unix_s()
        clock_s = None if np.isfinite(times_s).any() else times.of_day_s()
        longitudes, latitudes = self._positions(columns, times_s if clock_s is None else clock_s)
        down_m = self._down_m(columns)
        zero, down_m, tops_m = self._vertical_reference(columns, down_m)
        if layout.mark == "," and "," in "".join(chain(*map(layout.sample.sample, layout.needed))):
            layout.assumed.append("decimal commas")
        rows = TableRows(
            0.0,
            layout.path.name,
            zero,
            longitudes,
            latitudes,
            down_m,
            tops_m,
            self._confidences(columns),
            times_s,
            are_depths=layout.value == "depth",
            intensities=columns.numbers.get(our_column(layout, "backscatter", "intensity")),
            tvu_m=self._uncertainties_m(columns, "tvu"),
            thu_m=self._uncertainties_m(columns, "thu"),
            crs=layout.crs,
            numbers=np.arange(len(down_m)),
        )
        if layout.is_ours and not rows.are_depths:
            rows = replace(rows, **stated_datum(layout))
        kept = slice(None) if self._is_good.all() else self._is_good
        headings_deg = columns.numbers.get(layout.roles.get("heading", -1))
        return Table(
            path=layout.path,
            soundings=rows.part(kept),
            assumed=layout.assumed,
            warnings=layout.warnings,
            skipped=Counter(
                {f"{'row' if n == 1 else 'rows'} {why}": n for why, n in self._skipped.items()}
            ),
            headings_deg=None if headings_deg is None else headings_deg[kept],
            clock_s=None if clock_s is None else clock_s[kept],
        )

    def _read_columns(self) -> Columns:
        layout, roles, settings = self._layout, self._layout.roles, self._layout.settings
        wanted = ["altimeter", "confidence", "tvu", "thu"]
        wanted += ["heading"] if any(settings.lever_frd) else []
        wanted += ["altitude"] if settings.vertical == "vehicle" else []
        filled = our_column(layout, "filled")
        others = [filled, our_column(layout, "backscatter", "intensity")]
        numeric = [*layout.needed, *(roles.get(role, -1) for role in wanted), *others]
        marks, texts = time_columns(layout)
        marks |= {at: layout.mark_of(at) for at in numeric if at >= 0}
        texts += [roles[role] for role in ("fix", "valid") if role in roles]
        texts += hemisphere_columns(layout)
        reader = ColumnReader(layout.sample, marks, texts, layout.needed, layout.needed[:2])
        columns = reader.read(self._text.below(len(layout.sample.above)))
        check_later_headers(layout.path, layout.sample, columns.worded_rows)
        if 2 * columns.is_whole.sum() < max(len(columns.is_whole), 1):
            raise InputError(
                f"{layout.path} is no table of soundings. Most of its rows do not have "
                f"{layout.sample.width} cells. If it has decimal commas, separate it with "
                "semicolons."
            )
        self._is_good = np.ones(len(columns.is_whole), bool)
        self._skip("with too many or too few cells", ~columns.is_whole)
        self._skip("left empty", columns.is_empty)
        if filled >= 0:
            self._skip("filled by interpolation", columns.numbers[filled] > 0)
        return columns

    def _skip(self, reason: str, is_bad: Mask) -> None:
        self._skipped[reason] += int(np.count_nonzero(self._is_good & is_bad))
        self._is_good &= ~is_bad
        if not self._is_good.any():
            layout = self._layout
            why = ", ".join(f"{count:,} {each}" for each, count in self._skipped.items() if count)
            row = max(layout.sample.rows[:100], key=lambda row: sum(map(bool, row)))
            cells = [row[at][:30] for at in layout.needed if at < len(row)]
            raise InputError(
                f"{layout.path} has no sounding in its rows: {why}. With {layout.assumed[0]}, one "
                f"reads {cells}."
            )

    def _positions(self, columns: Columns, times_s: Floats) -> tuple[Floats, Floats]:
        layout = self._layout
        x, y = (columns.numbers[at] for at in layout.needed[:2])
        is_absent, is_zero = ~(np.isfinite(x) & np.isfinite(y)), (x == 0) & (y == 0)
        self._skip("with no fix", says_no(layout, columns, "fix"))
        is_fix = self._is_good & ~is_absent & ~is_zero
        if is_fix.any():
            x, y = to_degrees(layout, columns, is_fix)
            is_fix &= (np.abs(y) <= 90) & (np.abs(x) <= 360)
            lacks_fix = self._is_good & (is_absent | is_zero)
            if lacks_fix.any():
                is_placed = place_between_fixes(x, y, times_s, is_fix, lacks_fix)
                is_absent, is_zero = is_absent & ~is_placed, is_zero & ~is_placed
                is_fix |= is_placed
                if count := int(is_placed.sum()):
                    layout.assumed.append(f"{count:,} placed by time between two fixes")
        self._skip("with no position", is_absent)
        self._skip("at 0,0", is_zero)
        self._skip("off the Earth", ~is_fix)
        first = self._is_good.argmax()
        layout.are_feet_usual = are_feet_usual(x.item(first), y.item(first))
        return x, y

    def _down_m(self, columns: Columns) -> Floats:
        layout, value = self._layout, self._layout.value
        values = columns.numbers[layout.roles[value]]
        self._skip(f"with no {value}", ~(np.abs(values) < 1e9) | np.isin(values, (-9999, -99999)))
        self._skip("marked as not valid", says_no(layout, columns, "valid"))
        known = values[self._is_good]
        distinct, counts = np.unique(known, return_counts=True)
        if len(no_echo := find_no_echo(layout, known, distinct, counts)):
            self._skip("with no echo", np.isin(values, no_echo))
            is_echo = ~np.isin(distinct, no_echo)
            distinct, counts = distinct[is_echo], counts[is_echo]
        usual = usual_value(distinct, counts)
        self._unit_m = unit_m = metres_in_unit(layout, columns, usual, distinct)
        self._skip(f"with no {value}", np.abs(values) > _FARTHEST_M / unit_m)
        if value == "elevation":
            return values * -unit_m
        if "altimeter" in layout.roles:  # a vehicle at the surface reads a little above or below 0
            return values * (-unit_m if usual < 0 else unit_m)
        sign = layout.chosen["depth_sign"] = depth_sign(layout, distinct, counts, unit_m)
        down_m = values * (-unit_m if sign.startswith("negative") else unit_m)
        if not sign.endswith("drying"):
            self._skip("with a depth of zero or less", down_m <= 0)
        elif layout.settings.no_echo is None:
            self._skip("with no echo", np.isin(values, false_drying_heights(distinct, counts)))
        return down_m

    def _vertical_reference(
        self, columns: Columns, down_m: Floats
    ) -> tuple[VerticalReference, Floats, Floats]:
        """Returns what heights count from, each row's range, and the height where that begins."""
        layout, settings = self._layout, self._layout.settings
        if layout.value == "elevation":
            if "altimeter" in layout.roles:
                raise InputError(f"In {COLUMNS_SETTING}, an altimeter needs a depth beside it.")
            return VerticalReference.TABLE, down_m, _same(0.0, down_m)
        draft_m = settings.transducer_depth_m or 0.0
        if "altimeter" in layout.roles:
            ranges_m = self._lengths_m(columns, "altimeter", self._unit_m)
            self._skip("with no height over the bed", ~((ranges_m > 0) & (ranges_m < _FARTHEST_M)))
            distinct, counts = np.unique(known := ranges_m[self._is_good], return_counts=True)
            self._skip(
                "with no echo", np.isin(ranges_m, find_no_echo(layout, known, distinct, counts))
            )
            layout.assumed.append(layout.named("altimeter"))
            return VerticalReference.WATER, ranges_m, -down_m - draft_m
        if "altitude" in layout.roles and settings.vertical == "vehicle" and not settings.has_datum:
            altitudes_m = self._lengths_m(columns, "altitude", 1.0)
            if np.any(np.nan_to_num(altitudes_m)):
                self._skip("with no altitude", ~(np.abs(altitudes_m) < _FARTHEST_M))
                layout.warnings.append(
                    f"The depths of {layout.path.name} were measured down from "
                    f"{layout.name_of(layout.roles['altitude'])}, as Height source (--vertical) "
                    "says. That is wrong for a drone that hangs its sounder in the water."
                )
                return VerticalReference.TABLE, down_m, altitudes_m - draft_m
        return VerticalReference.WATER, down_m, _same(0.0 - draft_m, down_m)

    def _lengths_m(self, columns: Columns, role: str, default_m: float) -> Floats:
        layout = self._layout
        return columns.numbers[layout.roles[role]] * metres_in_column(layout, role, default_m)

    def _uncertainties_m(self, columns: Columns, role: str) -> Floats | None:
        """An accuracy that the user typed counts before the table's own."""
        layout = self._layout
        if role not in layout.roles or layout.settings.position_sd_m:
            return None
        layout.assumed.append(layout.named(role))
        lengths_m = self._lengths_m(columns, role, self._unit_m)
        return np.where((lengths_m > 0) & (lengths_m < _FARTHEST_M), lengths_m, np.nan)

    def _confidences(self, columns: Columns) -> Floats:
        layout = self._layout
        if "confidence" not in layout.roles:
            return _same(np.nan, self._is_good)
        values = columns.numbers[layout.roles["confidence"]]
        is_share = "%" not in layout.title("confidence") and not np.any(values > 1)
        layout.assumed.append(layout.named("confidence") + (", from 0 to 1" if is_share else ""))
        return values * 100 if is_share else values


def _same(value: float, rows: Sized) -> Floats:
    """Returns the value for each row, in an array that takes no memory."""
    return np.broadcast_to(value, len(rows))
