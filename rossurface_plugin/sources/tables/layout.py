"""What is known of a table while it is read: a sample, its columns' roles, and each assumption."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...kernel import Floats
from ...settings import Settings
from ...settings.columns import table_choices
from ...text.numbers import decimal_mark, likelier_mark, numbers
from ...text.sidecar import sidecar_tags
from ...text.table import TextTable
from ...text.titles import unit_of, words_of
from .header import comments_of

COLUMNS_SETTING = "Columns (--columns)"


@dataclass
class Layout:
    path: Path
    sample: TextTable
    settings: Settings
    roles: dict[str, int] = field(default_factory=dict)  # each role's column
    typed: set[str] = field(default_factory=set)  # the roles that the user gave, or ruled out
    assumed: list[str] = field(default_factory=list)  # phrases that follow "was read with"
    warnings: list[str] = field(default_factory=list)
    # The value that each automatic setting was given, as that setting's text.
    chosen: dict[str, str] = field(default_factory=dict)
    crs: str = ""  # of the positions; empty for a receiver's own degrees
    is_grid_in_feet: bool = False
    are_feet_usual: bool = False  # in that part of the world

    @property
    def value(self) -> str:
        """The role of the column that holds the bed."""
        return "depth" if "depth" in self.roles else "elevation"

    @property
    def pair(self) -> tuple[str, str]:
        has_degrees = {"longitude", "latitude"} <= self.roles.keys()
        return ("longitude", "latitude") if has_degrees else ("x", "y")

    @property
    def needed(self) -> list[int]:
        return [self.roles[role] for role in (*self.pair, self.value)]

    @cached_property
    def comments(self) -> dict[str, str]:
        beside = {name.lower(): text for name, text in sidecar_tags(self.path).items()}
        return beside | comments_of(self.sample)

    @cached_property
    def is_ours(self) -> bool:
        return any(key.startswith("rossurface_") for key in self.comments)

    @cached_property
    def mark(self) -> str:
        """The decimal mark of the columns whose own cells do not show one."""
        sample = self.sample
        stated = decimal_mark(cell for at in self.needed for cell in sample.sample(at))
        unit = unit_of(self.title(self.value)) or self.settings.depth_unit
        return stated or likelier_mark(sample.sample(self.roles[self.value]), unit)

    def mark_of(self, at: int) -> str:
        return decimal_mark(self.sample.sample(at)) or self.mark

    def title(self, role: str) -> str:
        return self.sample.titles[self.roles[role]]

    def words(self, at: int) -> set[str]:
        return set(words_of(self.sample.titles[at]))

    def unused(self) -> list[int]:
        used = set(self.roles.values())
        return [at for at in range(self.sample.width) if at not in used]

    def unused_titles(self) -> list[str]:
        """Returns every title in its place, with those that have a role left empty."""
        used = set(self.roles.values())
        return ["" if at in used else title for at, title in enumerate(self.sample.titles)]

    def is_open(self, role: str) -> bool:
        return role not in self.roles and role not in self.typed

    def name_of(self, at: int) -> str:
        title = self.sample.titles[at][:30]
        return repr(title) if title else f"column {at + 1}"

    def named(self, role: str) -> str:
        return f"{role} from {self.name_of(self.roles[role])}"

    def values(self, at: int) -> Floats:
        """Returns some of a column's numbers, without the zeros that stand for no fix or echo."""
        cells = self.sample.sample(at)
        values = numbers(cells, decimal_mark(cells) or ".", are_angles=True)
        return values[np.isfinite(values) & (values != 0)]


def titles_key(sample: TextTable) -> str:
    """Returns the name under which the choices for all tables with these titles are kept."""
    return ",".join(sample.titles) if sample.has_header else f"{sample.width} columns"


def with_choices(settings: Settings, key: str) -> Settings:
    """A setting that is given for all tables counts before the choice for these titles."""
    own: dict[str, Any] = table_choices(settings.table_choices or "{}").get(key, {})
    unset = (name for name in own if getattr(settings, name) == getattr(Settings, name))
    return replace(settings, **{name: own[name] for name in unset})
