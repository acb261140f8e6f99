"""How a setting is declared: once, for the dock, the flags, set-up files and the manual."""

from dataclasses import dataclass, field, fields
from enum import Flag, auto
from functools import cache
from typing import Any

from ..errors import SettingError
from .kinds import Number, Numbers, ValueKind


class Scope(Flag):
    """What a change of a survey's setting does."""

    # Each setting has exactly one of these six.
    INPUT = auto()  # chooses or filters later messages; a rebuild applies it to earlier ones
    SOUNDINGS = auto()  # the same, but earlier and later cells disagree, so the user is warned
    SURFACE = auto()  # needs a new surface
    RESULT = auto()  # applies to the whole surface at once, so a replay uses the latest value
    FROM_NOW = auto()  # applies from now on, and the dock offers no rebuild
    LIVE = auto()  # matters only while the links are open

    # It may also have any of these.
    PER_SESSION = auto()  # each joined session keeps its own value
    LOCAL = auto()  # belongs to this computer, and is not recorded
    SITE = auto()  # belongs to one job, and is not remembered for the next
    VEHICLE = auto()  # the telemetry may now come from another vehicle
    SENSOR = auto()  # the messages may now come from another sensor
    MAVLINK = auto()  # the MAVLink link is opened again
    ROSBRIDGE = auto()  # the rosbridge link is opened again
    NMEA = auto()  # the NMEA ports are opened again
    PING = auto()  # the Ping sonar's link is opened again


CORRECTABLE = Scope.INPUT | Scope.SOUNDINGS | Scope.SURFACE
MAIN_SCOPES = CORRECTABLE | Scope.RESULT | Scope.FROM_NOW | Scope.LIVE


@dataclass(frozen=True)
class Spec:
    """How one setting is named, shown and checked."""

    flag: str  # empty for a setting of the dock alone
    label: str
    group: str
    kind: ValueKind
    help: str
    unit: str = ""
    unset: str = ""  # what it means to leave the setting empty, where that is allowed
    scope: Scope = Scope(0)  # Settings refuses a field that has none

    @property
    def live_only(self) -> bool:
        return Scope.LIVE in self.scope

    @property
    def shapes_surface(self) -> bool:
        return Scope.SURFACE in self.scope

    def read(self, value: Any) -> Any:
        if self.unset and (value is None or not str(value).strip()):
            return None
        try:
            return self.kind.read(value)
        except (ValueError, TypeError) as error:
            name = f"{self.label} (--{self.flag})" if self.flag else self.label
            raise SettingError(f"{name} {error}, but is {str(value)[:80]!r}.") from None

    def show(self, value: Any) -> str:
        return "" if value is None else self.kind.show(value)


def setting(default: Any, *naming: Any, **details: Any) -> Any:
    """A dataclass field that carries its Spec."""
    return field(default=default, metadata={"spec": Spec(*naming, **details)})


def specs_of(declared: Any) -> dict[str, Spec]:
    return {item.name: item.metadata["spec"] for item in fields(declared)}


@cache
def _defaults_of(declared: Any) -> list[tuple[str, Spec, Any, Any]]:
    """Most values are defaults, so each default is read only once."""
    specs = specs_of(declared)
    return [
        (each.name, specs[each.name], each.default, specs[each.name].read(each.default))
        for each in fields(declared)
    ]


@dataclass(frozen=True)
class Declared:
    """Checked values. Each may also be given as the text that its flag takes."""

    def __post_init__(self) -> None:
        declared: Any = type(self)
        for name, spec, default, read_default in _defaults_of(declared):
            value = getattr(self, name)
            is_default = value is default or value is read_default
            object.__setattr__(self, name, read_default if is_default else spec.read(value))

    def as_text(self) -> dict[str, str]:
        """Each setting by name, as its flag would take it."""
        return {name: spec.show(getattr(self, name)) for name, spec in specs_of(self).items()}

    def differences(self, other: "Declared") -> set[str]:
        return {name for name in specs_of(self) if getattr(self, name) != getattr(other, name)}


def is_in_metres(spec: Spec) -> bool:
    return spec.unit == "m" and isinstance(spec.kind, Number | Numbers)
