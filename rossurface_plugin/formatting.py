"""Formats figures for the dock, the command and the report."""

import math


def size_text(area_m2: float) -> str:
    if area_m2 >= 1e6:
        return f"{area_m2 / 1e6:,.2f} km²"
    return f"{area_m2 / 1e4:.2f} ha" if area_m2 >= 1e4 else f"{area_m2:,.0f} m²"


def length_text(length_m: float) -> str:
    return f"{length_m / 1000:,.1f} km" if length_m >= 1000 else f"{length_m:.0f} m"


def bytes_text(size: float) -> str:
    return f"{size / 1e9:,.2f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def time_text(duration_s: float) -> str:
    hours, minutes = divmod(max(1, round(duration_s / 60)), 60)
    return f"{hours:,} h {minutes:02} min" if hours else f"{minutes} min"


def share_text(share: float) -> str:
    """Rounds down, so that 100 % means all of it."""
    return f"{math.floor(share * 1000 + 1e-4) / 10:g} %"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
