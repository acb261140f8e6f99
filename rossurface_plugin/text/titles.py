"""What a column's title says: its role, and its unit."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, timedelta, timezone

_OFFSET = re.compile(r"(?i)(?:utc|gmt) *([-+−–]) *(1[0-4]|0?\d)(?::?([0-5]\d)|[.,](5|75)0?\b)?")
_UNCLEAR_ZONE = re.compile(
    r"(?i)etc/gmt[-+]|(?:utc|gmt) */ *[a-z]{1,2}[sd]t\b|\b[a-z]{1,2}[sd]t */ *gmt"
)
_WORDS = {
    "latitude": "latitude lat latitud latitudine breite breitengrad",
    "longitude": "longitude lon lng long longitud longitudine lange laenge langengrad",
    "x": "x easting east rechtswert",
    "y": "y northing north hochwert",
    "depth": "depth depths tiefe wassertiefe profondeur profondita profundidad diepte djup dybde",
    "elevation": "elevation elev z height hohe hoehe",
    "range": "distance dist range sounding",  # a depth, if there is no depth or elevation column
    "altitude": "altitude alt",
    "confidence": "confidence conf",
    "heading": "heading hdg yaw",
    "time": "time timestamp datetime utc epoch zeit",
    "date": "date datum",
}
_UNITS = {
    "m": "m meter meters metre metres",
    "dm": "dm decimeter decimeters decimetre decimetres",
    "cm": "cm centimeter centimeters centimetre centimetres",
    "mm": "mm millimeter millimeters millimetre millimetres",
    "ft": "ft feet foot",
    "fathom": "fm fathom fathoms",
    "inch": "inch inches",
    "yd": "yd yard yards",
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}
_FILLERS = {*_UNIT_OF, "deg", "degrees", "dd", "in", "water", "gps", "wgs", "84"}
# A title with one of these words, such as "depth error", is not the depth or the position.
_OTHER_THINGS = {"error", "err", "accuracy", "std", "sd", "sigma", "offset", "speed", "velocity"}
_OTHER_THINGS |= {"vel", "accel", "acc", "gyro", "mag", "home", "valid", "min", "max", "travelled"}


def columns_named(role: str, titles: Sequence[str]) -> list[int]:
    """Returns the columns whose title is just the role's word, or else those that contain it."""
    wanted, words = set(_WORDS[role].split()), [set(_words(title)) for title in titles]
    having = [at for at, each in enumerate(words) if each & wanted and not each & _OTHER_THINGS]
    return [at for at in having if words[at] <= wanted | _FILLERS] or having


def clock_columns(titles: Sequence[str]) -> list[int]:
    """Returns every column that may hold the time. Only the values can show which does."""
    wanted = {*_WORDS["time"].split(), *_WORDS["date"].split()}
    return [at for at, title in enumerate(titles) if wanted & {*_words(title)}]


def names_a_position(titles: Sequence[str]) -> bool:
    return any(
        len({*columns_named(one, titles), *columns_named(other, titles)}) > 1
        for one, other in (("latitude", "longitude"), ("x", "y"))
    )


def unit_of(title: str) -> str | None:
    if short := re.search(r"[(\[_](in|\"|')[)\]]?$", title, re.IGNORECASE):
        return "ft" if short[1] == "'" else "inch"
    return next((_UNIT_OF[word] for word in _words(title) if word in _UNIT_OF), None)


def zone_of(title: str) -> timezone | None:
    """Returns the zone in a title such as `Time (UTC+2)`, or None if it is absent or unclear."""
    if not re.search("(?i)utc|gmt", title) or _UNCLEAR_ZONE.search(title):
        return None
    if not (found := _OFFSET.search(title)):
        return UTC
    ahead = timedelta(hours=int(found[2]) + float(f"0.{found[4] or 0}"), minutes=int(found[3] or 0))
    return timezone(ahead if found[1] == "+" else -ahead)


def counts_south_or_west(title: str) -> bool:
    """It is true of `Longitude (°W)`, and not of `Lon E/W`."""
    is_named = re.search(r"[(\[°_ ](s|w|south|west)[)\]]?$", title, re.IGNORECASE)
    return bool(is_named) and not {"n", "e", "north", "east"} & {*_words(title)}


def _words(title: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", plain)]
