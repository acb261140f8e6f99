"""The values that the heights depend on, that the data do not give, and that the user must."""

from collections.abc import Iterable

from ..errors import UnknownValueError
from ..events import GeodeticPosition
from ..navigation.feet import are_feet_usual
from ..settings import Settings
from ..water.tide_files import tide_of
from .diagnostics.corrections import CorrectionUse

_MESSAGES = {
    "sound_speed": (
        "The sonar gives no sound speed, so its depths may be up to 7 % off. Give the Sound speed "
        "(--sound-speed): a cast, a speed, or the water and its temperature, such as fresh:8 or "
        "sea:18."
    ),
    "tide_unit": (
        "The tide file gives no unit, and feet are usual at this site. Set the Tide unit "
        "(--tide-unit) to m or ft."
    ),
}


def lacks_tide_unit(settings: Settings, place: GeodeticPosition | None) -> bool:
    if not (place and settings.unknowns == "ask" and (tide := tide_of(settings))):
        return False
    return not tide.has_unit and are_feet_usual(place.longitude, place.latitude)


def unknown_settings(sensors: Iterable[CorrectionUse], has_unitless_tide: bool) -> tuple[str, ...]:
    lacking = any(each.lacks_sound_speed for each in sensors), has_unitless_tide
    return tuple(name for name, lacks in zip(_MESSAGES, lacking, strict=True) if lacks)


def check_known(unknown: Iterable[str]) -> None:
    """Takes the names of settings, and raises for the first of them."""
    for name in unknown:
        raise UnknownValueError(_MESSAGES[name], name)
