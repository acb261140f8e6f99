"""Scrolls a page to something that has just appeared on it."""

from typing import Any

from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QScrollArea

_LAYOUT_MS = 50  # the page must first grow to hold it
_MARGIN = 4


def bring_into_view(first: Any, whole: Any) -> None:
    """Scrolls down until `whole` ends in view, but never so far that `first` leaves the top."""
    timer = QTimer(whole)
    timer.timeout.connect(lambda: _scroll(first, whole))
    timer.timeout.connect(timer.deleteLater)
    timer.setSingleShot(True)
    timer.start(_LAYOUT_MS)


def _scroll(first: Any, whole: Any) -> None:
    page = whole.parentWidget()
    while page is not None and not isinstance(page, QScrollArea):
        page = page.parentWidget()
    if page is None:
        return
    top = first.mapTo(page.widget(), first.rect().topLeft()).y() - _MARGIN
    bottom = whole.mapTo(page.widget(), whole.rect().bottomLeft()).y() + _MARGIN
    bar = page.verticalScrollBar()
    bar.setValue(min(top, max(bar.value(), bottom - page.viewport().height())))
