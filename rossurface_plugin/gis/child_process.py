"""Starts and ends a Python process outside QGIS."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis.PyQt.QtCore import QProcessEnvironment

from ..dependencies.interpreter import find_python


def start_python(process: Any, arguments: list[str], variables: Mapping[str, str]) -> None:
    environment = QProcessEnvironment.systemEnvironment()
    for name, value in variables.items():
        environment.insert(name, value)
    process.setProcessEnvironment(environment)
    process.start(find_python(), arguments)


def end_quietly(process: Any) -> None:
    """Kills the process with its signals blocked, so that no failure is reported."""
    process.blockSignals(True)
    process.kill()
    process.waitForFinished(3000)
    process.blockSignals(False)
