"""The kinds of value that a setting can hold. Each reads typed text or a Python value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Number:
    lowest: float
    highest: float
    whole: bool = False
    zero: str = ""  # the word that stands for 0, where 0 turns the setting off
    step: float = 1  # what one click on an arrow in the dock adds

    def read(self, value: Any) -> float:
        text = str(value).strip().replace("−", "-")
        if self.zero and text.lower() == self.zero:
            text = "0"
        try:
            number = float(text)
        except ValueError:
            hint = " with a decimal point" if "," in text else ""
            raise ValueError(f"must be a number{hint}") from None
        if not (self.lowest <= number <= self.highest or (self.zero and number == 0)):
            raise ValueError(f"must be {self.describe()}")
        if self.whole and not number.is_integer():
            raise ValueError("must be a whole number")
        return int(number) if self.whole else number

    def show(self, value: float) -> str:
        return self.zero if self.zero and value == 0 else f"{value:.12g}"

    def describe(self) -> str:
        limits = f"from {self.lowest:.12g} to {self.highest:.12g}"
        return f"{limits}, or {self.zero}" if self.zero else limits


@dataclass(frozen=True)
class Numbers:
    parts: Mapping[str, Number]
    required: int | None = None  # the parts after these may be left out together, and are then 0

    def read(self, value: Any) -> tuple[float, ...]:
        items = value.split(",") if isinstance(value, str) else list(value)
        if len(items) not in (len(self.parts), self.required):
            raise ValueError(f"must be {self.form()}")
        items += [0] * (len(self.parts) - len(items))
        numbers = []
        for (name, part), item in zip(self.parts.items(), items, strict=True):
            try:
                numbers.append(part.read(item))
            except ValueError as error:
                raise ValueError(f"has a {name} value that {error}") from None
        return tuple(numbers)

    def show(self, value: tuple[float, ...]) -> str:
        return ",".join(f"{number:.12g}" for number in value)

    def form(self) -> str:
        names = list(self.parts)
        rest = f"[,{','.join(names[self.required :])}]" if self.required else ""
        return ",".join(names[: self.required]) + rest

    def describe(self) -> str:
        limits = {part.describe() for part in self.parts.values()}
        return f"{self.form()}, each {limits.pop()}" if len(limits) == 1 else self.form()


@dataclass(frozen=True)
class Choice:
    labels: Mapping[str, str]  # the keys are the words that the command line uses

    def read(self, value: Any) -> str:
        word = Switch().show(value) if isinstance(value, bool) else str(value).strip().lower()
        if word not in self.labels:
            raise ValueError(f"must be {self.describe()}")
        return word

    def show(self, value: str) -> str:
        return value

    def describe(self) -> str:
        *others, last = self.labels
        return f"{', '.join(others)} or {last}"


@dataclass(frozen=True)
class Text:
    example: str
    check: Callable[[str], object] = str  # raises ValueError

    def read(self, value: Any) -> str:
        text = str(value).strip()
        self.check(text)
        return text

    def show(self, value: str) -> str:
        return value

    def describe(self) -> str:
        return f"such as {self.example}"


@dataclass(frozen=True)
class File(Text):
    patterns: str = "*"  # for a file dialog


@dataclass(frozen=True)
class Folder(File):
    pass


@dataclass(frozen=True)
class Switch:
    def read(self, value: Any) -> bool:
        word = str(value).strip().lower()
        if word not in ("on", "off", "true", "false"):
            raise ValueError(f"must be {self.describe()}")
        return word in ("on", "true")

    def show(self, value: bool) -> str:
        return "on" if value else "off"

    def describe(self) -> str:
        return "on or off"


ValueKind = Number | Numbers | Choice | Text | Switch
