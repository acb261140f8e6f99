"""Comparing the requirements in `pyproject.toml` with the installed packages."""

from __future__ import annotations

import operator
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

OLDEST_PYTHON = (3, 11)

_PROJECT = Path(__file__).resolve().parents[2] / "pyproject.toml"
_COMPARE = {">=": operator.ge, "<": operator.lt}


@dataclass(frozen=True)
class Requirement:
    name: str
    versions: str  # such as >=2.1,<3
    found: str  # empty where it is not installed

    @property
    def is_met(self) -> bool:
        bounds = re.findall(r"(>=|<)([\d.]+)", self.versions)
        return bool(self.found) and all(
            _COMPARE[sign](_numbers(self.found), _numbers(bound)) for sign, bound in bounds
        )

    def __str__(self) -> str:
        return self.name + self.versions


def needs() -> list[Requirement]:
    found = []
    for text in _requirements():
        if not (parts := re.fullmatch(r"([\w.-]+)((?:,?(?:>=|<)[\d.]+)*)", text)):
            raise ValueError(f"The requirement {text!r} may hold only a name, >= and <.")
        found.append(Requirement(parts[1], parts[2], version_of(parts[1])))
    return found


def unmet() -> list[Requirement]:
    return [need for need in needs() if not need.is_met]


def version_of(name: str) -> str:
    try:
        return metadata.version(name) or ""
    except metadata.PackageNotFoundError:
        return ""


def _requirements() -> list[str]:
    """The plugin's folder has the project's file, and a wheel has its metadata."""
    if _PROJECT.with_name("metadata.txt").exists():
        import tomllib

        return list(tomllib.loads(_PROJECT.read_text("utf-8"))["project"]["dependencies"])
    return [text for text in metadata.requires("rossurface") or () if ";" not in text]


def _numbers(version: str) -> tuple[int, ...]:
    release = re.match(r"[\d.]*", version)
    numbers = [int(part) for part in (release[0] if release else "").split(".") if part]
    return (*numbers, 0, 0, 0, 0)[:4]
