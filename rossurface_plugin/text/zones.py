"""Time zones and dates, as they are typed."""

import re
from datetime import UTC, date, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+−])(1[0-4]|0?\d)(?::?([0-5]\d))?", re.IGNORECASE)


def zone_from(text: str) -> tzinfo:
    """Raises ValueError."""
    if text.upper() in ("UTC", "GMT", "Z", "0"):
        return UTC
    if found := _OFFSET.fullmatch(text):
        ahead = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(ahead if found[1] == "+" else -ahead)
    try:
        if "/" in text:  # CET may or may not mean summer time too
            return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        pass
    raise ValueError("must be UTC, an offset such as +02:00, or a name such as Europe/Berlin")


def zone_or_none(text: str) -> tzinfo | None:
    try:
        return zone_from(text)
    except ValueError:
        return None


def date_from(text: str) -> date:
    """Raises ValueError."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError("must be a date such as 2026-08-26") from None
