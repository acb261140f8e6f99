"""Prepares text for the interface: translates it, and removes the command's flags."""

import re
from pathlib import Path
from string import Formatter

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

from . import UI_FOLDER

CONTEXT = "RosSurface"
_NAME = "rossurface_translator"
_FLAG_BRACKET = re.compile(r"\s*\(--[a-z][^()]*\)")


def tr(text: str) -> str:
    """Translates a literal. Fill it in afterwards: `tr("{n} lines").format(n=n)`."""
    return translated(text)


def marked(text: str) -> str:
    """Marks a literal for translation but returns it unchanged, for use as a key."""
    return text


def translated(text: str) -> str:
    """Translates text that was `marked`, or declared in a layer that cannot import Qt.

    A translation with damaged placeholders is ignored, because formatting it would fail.
    """
    other = str(QCoreApplication.translate(CONTEXT, text))
    try:
        return other if other == text or _placeholders(other) == _placeholders(text) else text
    except ValueError:  # a lone brace
        return text


def without_flags(text: str) -> str:
    """Lower layers name a setting as `Label (--flag)`. QGIS shows only the label."""
    return _FLAG_BRACKET.sub("", text)


def load_translation(folder: Path = UI_FOLDER.parent / "i18n", locale: str = "") -> None:
    """Call this before importing the plugin's modules, which translate their constants."""
    application = QCoreApplication.instance()
    translator = application.findChild(QTranslator, _NAME) or QTranslator(application)
    translator.setObjectName(_NAME)  # so that a reloaded plugin finds it again
    application.removeTranslator(translator)
    if translator.load(f"rossurface_{locale or QgsApplication.locale()}", str(folder)):
        application.installTranslator(translator)


def _placeholders(text: str) -> set[object]:
    return {part[1:] for part in Formatter().parse(text) if part[1] is not None}
