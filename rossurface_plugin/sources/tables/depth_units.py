"""The unit of a table's depths or elevations: typed, written in the table, or assumed."""

import re

import numpy as np

from ...errors import InputError
from ...kernel import Floats
from ...text.columns import Columns
from ...text.numbers import METRES_IN
from ...text.table import COMMENT, SEPARATORS, cells_of
from ...text.titles import unit_of, units_of, words_of
from ...units import HEIGHT_UNIT, UNITS
from .layout import Layout
from .untitled import is_from_a_deeper

_SETTING = "the Depth unit (--depth-unit)"
_LARGEST_WHOLE_M = 150  # larger whole numbers may well be centimetres
_OF_HEIGHTS = r"(?:depths?|soundings?|elevations?|heights?|vertical|z)"
_UNIT_KEY = rf"(?P<own>{_OF_HEIGHTS}[ _]?)?(?:units?|einheit(?:en)?|unit[ée]s?|unidad(?:es)?)"
_UNIT_NOTE = re.compile(rf"(?i){_UNIT_KEY}\s*[:=,;\t]\s*(?P<unit>.+)")
_UNIT_SENTENCE = re.compile(rf"(?i)\b{_OF_HEIGHTS} (?:are |is |given )*in (\S+(?: survey \S+)?)")
_AS_A_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]|[ _](?:in|en)[ _](\w+)$")
_FACTOR = re.compile(r"(?i)(?<![\w.])(?:0[.,]0*1|1/10+|[x×*] ?10+|10+ ?(?:ths?|[x×*]))(?!\d)|tenth")
_ANGLES = re.compile(r"(?i)(decimal )?deg(rees?)?|dd|°")  # a note on the positions alone
_OF_AN_AUTOPILOT = re.compile(r"(DPTH|RFND|RANGEFINDER|WATER_DEPTH)\b")
_IMPERIAL = re.compile(r"(?i)(?<![a-z])(ft|feet|mph|fahrenheit|° ?F|deg ?F|\(F\))(?![a-z])")
_NO_LENGTHS = {"dbar", "bar", "mbar", "psi", "pa", "kpa", "hpa", "ms", "us", "km", "counts"}
# These words may stand where a unit does, and say something else of the depth.
_NO_UNITS = re.compile(
    "lat|mll?ws?|mhw|msl|cd|nap|nh?n|ngf|odn|ahd|navd|ngvd|igld|wgs|egm|chart|datum|raw|corrected|"
    "reduced|filtered|smoothed|measured|true|total|mean|avg|average|positive|negative|down|up|"
    "below|above|under|water|surface|level|keel|transducer|sonar|sounder|echo|ping|bed|bottom|k?hz|"
    "hf|lf|high|low|ch|channel|z|depth|elevation|tide|gps|rtk|ellipsoid(al)?|orthometric|float"
)


def metres_in_unit(layout: Layout, columns: Columns, usual: float, values: Floats) -> float:
    """`usual` is a typical value, and `values` are the distinct ones."""
    value, unit = layout.value, layout.settings.depth_unit
    written, unknown = _written_units(layout, columns)
    subject = f"The {value}s of {layout.path}"
    if unit == "auto":
        if unknown:
            cause = f"the unit {unknown[:30]!r}, which is not known"
            raise InputError(f"{subject} have {cause}. Set {_SETTING}.")
        if len(written) > 1:
            raise InputError(f"{subject} have {' and '.join(sorted(written))}. Set {_SETTING}.")
        unit = next(iter(written), "") or _assumed_unit(layout, usual, values)
    elif written and all(abs(METRES_IN[each] / METRES_IN[unit] - 1) > 1e-4 for each in written):
        layout.warnings.append(
            f"{layout.path.name} gives its {value}s in {' and '.join(sorted(written))}, but they "
            f"were read in {unit}, as {_SETTING} says."
        )
    layout.chosen["depth_unit"] = unit
    layout.assumed.append(f"{value}s in {unit}")
    return METRES_IN[unit]


def metres_in_column(layout: Layout, role: str, default_m: float) -> float:
    """Returns the size of the unit of another column of lengths."""
    unit = unit_of(layout.title(role))
    return METRES_IN[unit] if unit else default_m


def _assumed_unit(layout: Layout, usual: float, values: Floats) -> str:
    if layout.is_ours:
        return "m"
    subject = f"The {layout.value}s of {layout.path}"
    if layout.is_grid_in_feet:
        raise InputError(f"{subject} have no unit, and its x and y are in feet. Set {_SETTING}.")
    if layout.value == "depth" and abs(usual) > _LARGEST_WHOLE_M and not np.any(values % 1):
        raise InputError(f"{subject} have no unit, and are about {usual:g}. Set {_SETTING}.")
    if _is_from_a_metric_device(layout):
        return "m"
    if layout.settings.unknowns == "ask" and (doubt := _why_feet(layout)):
        raise InputError(f"{subject} have no unit, and {doubt}. Set {_SETTING} to m or ft.")
    layout.warnings.append(
        f"The {layout.value}s of {layout.path.name} were read in m, as no unit is given. If that "
        f"is wrong, set {_SETTING}."
    )
    return "m"


def _is_from_a_metric_device(layout: Layout) -> bool:
    """An autopilot's log and a Deeper's file are in metres, whatever their displays show."""
    return bool(_OF_AN_AUTOPILOT.match(layout.title(layout.value))) or is_from_a_deeper(layout)


def _why_feet(layout: Layout) -> str:
    if imperial := next(filter(_IMPERIAL.search, layout.sample.titles), ""):
        return f"its column {imperial[:30]!r} is not metric"
    return "feet are usual where they were measured" if layout.are_feet_usual else ""


def _written_units(layout: Layout, columns: Columns) -> tuple[set[str], str]:
    """Returns the units that are understood, and the text of one that is not."""
    table, at = layout.sample, layout.roles[layout.value]
    if layout.is_ours:
        unit = layout.comments.get(HEIGHT_UNIT.lower(), "m")
        return ({unit}, "") if unit in UNITS else (set(), unit)
    own, general = _stated_texts(layout)
    title = table.titles[at]
    known = columns.units[at] | {unit for text in own for unit in _units(text)}
    known |= set(filter(None, [unit_of(title)]))
    texts = own if known or own else general
    known |= {unit for text in texts for unit in _units(text)}
    if scaled := [text for text in (title, *texts) if _FACTOR.search(text)]:
        return known, scaled[0]
    unknown = [text for text in texts if not (known or _ANGLES.fullmatch(text))]
    if not known:
        unknown += [word for word in words_of(title) if word in _NO_LENGTHS]
        bracketed = ("".join(each) for each in _AS_A_UNIT.findall(title))
        unknown += [text for text in bracketed if _may_be_a_unit(text)]
    return known, next(iter(unknown), "")


def _stated_texts(layout: Layout) -> tuple[list[str], list[str]]:
    """Returns what columns and notes say of the unit: of this column's, and of units in general."""
    table, own, general = layout.sample, list[str](), list[str]()
    for at, title in enumerate(table.titles):
        if re.fullmatch(f"(?i){_UNIT_KEY}", title):
            own += {cell for cell in table.sample(at) if cell != title}
    for line in table.above:
        if cells_of(line, table.separator)[:3] == table.titles[:3]:
            continue  # the header, which may begin with a column called unit
        line = COMMENT.sub("", line).strip(f'{SEPARATORS}"')
        if found := _UNIT_NOTE.fullmatch(line):
            (own if found["own"] else general).append(_part_for_the_bed(layout, found["unit"]))
        elif (found := _UNIT_SENTENCE.search(line)) and _units(found[1]):
            general.append(found[1])
    return own, [text for text in general if text]


def _part_for_the_bed(layout: Layout, note: str) -> str:
    """A note may list one unit for each column, or name the columns."""
    width = len(layout.sample.titles) - (not layout.sample.titles[-1] and layout.sample.has_header)
    for separator in [each for each in ",;\t|" if each in note] or " ":
        parts = cells_of(note, separator)
        named = [part for part in parts if re.search(rf"(?i)\b{_OF_HEIGHTS}\b", part)]
        if len(parts) > 1 and len(named) == 1 and _units(named[0]):
            return named[0]
        if len(parts) == width > layout.roles[layout.value] and not re.search("(?i)survey f", note):
            return parts[layout.roles[layout.value]]
    return note


def _units(text: str) -> list[str]:
    if text.strip(' ".').lower() in ("in", "metric", "si"):
        return ["inch" if "in" in text.lower() else "m"]
    return units_of(re.sub(r"(?i)\b\w+/s(ec)?\b", " ", text))  # m/s is no length


def _may_be_a_unit(text: str) -> bool:
    words = [word for word in words_of(text) if not word.isdecimal()]
    return bool(words) and not any(map(_NO_UNITS.fullmatch, words))
