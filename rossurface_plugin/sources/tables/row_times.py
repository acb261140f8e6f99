"""The time of each row in a table of soundings."""

from collections.abc import Callable
from datetime import UTC, date, tzinfo
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...kernel import Floats
from ...settings import Settings
from ...text.table import TextTable
from ...text.times import days_of, unix_times
from ...text.titles import clock_columns, columns_named, zone_of
from ...text.zones import date_from, zone_from


class RowTimes:
    def __init__(
        self, path: Path, table: TextTable, column: int | None, mark: str, settings: Settings
    ) -> None:
        self.assumed: list[str] = []
        self._path, self._table, self._mark, self._settings = path, table, mark, settings
        self._columns = clock_columns(table.titles) if column is None else [column]

    def unix_s(self) -> Floats:
        """Uses the first column that can be read. NaN is a time that is not known."""
        table = self._table
        dates = columns_named("date", table.titles)
        for at in self._columns:
            days = table.column(dates[0]) if dates else self._typed_days(table.column(at))
            read = partial(unix_times, table.column(at), days, self._mark)
            zone = zone_of(table.titles[at])
            if np.isfinite(times_s := read(zone or UTC)).any():
                return times_s if zone else self._in_typed_zone(times_s, read)
        return np.full(len(table.rows), np.nan)

    def of_day_s(self) -> Floats:
        """Returns times of day that have no date, which are enough to correct a latency."""
        if not (self._columns and self._settings.lag_ms):
            return np.full(len(self._table.rows), np.nan)
        times = self._table.column(self._columns[0])
        return unix_times(times, days_of(times, date(2000, 1, 1)), self._mark, UTC)

    def _typed_days(self, times: list[str]) -> list[str]:
        if not (typed := self._settings.tide_date):
            return [""] * len(times)
        if any(days := days_of(times, date_from(typed))):
            self.assumed.append(f"times from {typed} (--tide-date)")
        return days

    def _in_typed_zone(self, in_utc_s: Floats, read: Callable[[tzinfo], Floats]) -> Floats:
        """An hour's error can be a metre of tide, so with a tide the zone is never guessed."""
        settings = self._settings
        typed = settings.table_zone or (settings.tide and settings.tide_zone)
        if not (typed or settings.tide):
            return in_utc_s
        if np.array_equal(in_utc_s, read(zone_from("+1")), equal_nan=True):
            return in_utc_s  # the cells give their own zone
        if not typed:
            raise InputError(
                f"The times of {self._path} have no zone, and a tide needs it. Give the Table time "
                "zone (--table-time-zone), such as UTC or +02:00."
            )
        self.assumed.append(f"times in the zone {typed} (--table-time-zone)")
        return read(zone_from(typed))
