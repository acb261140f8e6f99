"""Dates and times of day, in the forms that gauges, loggers and spreadsheets write."""

import re
from collections.abc import Set
from contextlib import suppress
from datetime import datetime

DATE = re.compile(r"(\d{1,4})(?P<mark>[-/. ])(\d\d?|[A-Za-z]{3})(?P=mark)(\d{1,4})")
CLOCK = re.compile(
    rf"(?P<date>{DATE.pattern})?(?(date)[ T]+)(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[AaPp][Mm])? ?"
    r"(?P<zone>[A-Z]{0,4}(?:[-+][\d:]{1,5})?)"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST = (0, 1, 2), (2, 1, 0), (2, 0, 1)  # year, month, day

Days = dict[str, datetime]  # the midnight that begins each written date


def seconds_of(clock: re.Match[str]) -> float:
    """Returns the seconds since midnight, from a match of CLOCK."""
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    second = float((clock["second"] or "0").replace(",", "."))
    return hour * 3600 + int(clock["minute"]) * 60 + second


def possible_days(written: Set[str]) -> list[Days]:
    """Returns the dates for each order of year, month and day that fits all the valid ones."""
    readings: list[Days] = []
    for order in (_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST):
        days = {}
        for text in written:
            with suppress(ValueError):
                days[text] = _day(text, order)
        if days not in readings:
            readings.append(days)
    readable = set().union(*readings)
    return [days for days in readings if days.keys() == readable]


def _day(text: str, order: tuple[int, int, int]) -> datetime:
    if not (found := DATE.fullmatch(text)):
        raise ValueError(text)
    year, month, day = (found.group(1, 3, 4)[at] for at in order)
    is_named = not month.isdecimal()
    if len(year) not in (2, 4) or (order == _MONTH_FIRST and found["mark"] == "."):
        raise ValueError(text)  # nobody writes the month first with dots
    if order == _YEAR_FIRST and is_named and len(year) == 2:
        raise ValueError(text)  # 13-May-24 is a spreadsheet's, with the day first
    if not 1970 < (full_year := int(year) + 2000 * (len(year) == 2)) < 2200:
        raise ValueError(text)
    return datetime(
        full_year, _MONTHS.index(month.lower()) + 1 if is_named else int(month), int(day)
    )
