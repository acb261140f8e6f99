"""How a setting is declared: once, for the dock, the flags, set-up files and the manual."""

from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import SettingError
from .kinds import ValueKind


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
    live_only: bool = False
    shapes_surface: bool = False  # one surface cannot hold two values of it
    changes_cells: bool = False  # cells from before and after a change will disagree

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


@dataclass(frozen=True)
class Declared:
    """Checked values. Each may also be given as the text that its flag takes."""

    def __post_init__(self) -> None:
        for name, spec in specs_of(self).items():
            object.__setattr__(self, name, spec.read(getattr(self, name)))

    def as_text(self) -> dict[str, str]:
        """Each setting by name, as its flag would take it."""
        return {name: spec.show(getattr(self, name)) for name, spec in specs_of(self).items()}

    def differences(self, other: "Declared") -> set[str]:
        return {name for name in specs_of(self) if getattr(self, name) != getattr(other, name)}
