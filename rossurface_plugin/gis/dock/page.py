"""One page of the dock. Sections that do not apply to the job stand under Advanced."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from qgis.PyQt.QtCore import Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFrame, QScrollArea, QWidget

from ..translation import tr
from .fold import Fold
from .job_facts import JobFacts
from .pages import column

Condition = Callable[[JobFacts], bool]
_Widget = TypeVar("_Widget")
_SECTION_GAP = 8
_LAYOUT_MS = 50


def always(_: JobFacts) -> bool:
    return True


def never(_: JobFacts) -> bool:
    return False


@dataclass
class _Section:
    frame: Any  # a Fold, or the widget itself if it has no title
    when: Condition
    starts_open: Condition
    applies: bool | None = None
    is_open: bool | None = None  # as the job last had it, whatever the user did since


class Page(QScrollArea):
    failed = pyqtSignal(str)  # the error of the user's last action, or ""
    saved = pyqtSignal(str)  # the path of a file that was written
    hinted = pyqtSignal(str)  # what to do next on the map

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self._facts = JobFacts()
        self._sections: list[_Section] = []
        self._widgets: list[Any] = []
        self._main, self._rest = QWidget(), QWidget()
        column(self._main).setSpacing(_SECTION_GAP)
        column(self._rest).setContentsMargins(8, 0, 0, 0)
        self.advanced = Fold(tr("Advanced"), self._rest)
        self.setWidget(QWidget())
        layout = column(self.widget(), self._main, self.advanced)
        layout.setContentsMargins(2, 6, 4, 4)
        layout.setSpacing(_SECTION_GAP)
        layout.addStretch()
        self.advanced.hide()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A scroll bar that came and went would move the fields sideways.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def add(
        self,
        widget: _Widget,
        title: str = "",
        when: Condition = always,
        is_open: Condition | bool = True,
    ) -> _Widget:
        """Adds a section, and returns its widget.

        The widget's `failed`, `saved` and `hinted` signals, if it has them, reach the user. Its
        `show_for`, if it has one, gets the job's facts. Its `close` is called when the plugin is
        unloaded.
        """
        for name in ("failed", "saved", "hinted"):
            if (signal := getattr(widget, name, None)) is not None:
                signal.connect(getattr(self, name))
        self._widgets.append(widget)
        opens = is_open if callable(is_open) else always if is_open else never
        self._sections.append(_Section(Fold(title, widget) if title else widget, when, opens))
        self.show_for(self._facts)
        return widget

    def show_for(self, facts: JobFacts) -> None:
        self._facts, places = facts, {True: 0, False: 0}
        for section in self._sections:
            applies = bool(section.when(facts))
            if applies != section.applies:
                self._move(section, applies, places[applies])
            is_open = applies and section.starts_open(facts)
            if is_open != section.is_open and isinstance(section.frame, Fold):
                section.frame.set_open(is_open)
            section.is_open = is_open
            places[applies] += 1
        self.advanced.setVisible(places[False] > 0)
        for widget in self._widgets:
            if hasattr(widget, "show_for"):
                widget.show_for(facts)

    def scroll_to(self, widget: Any) -> None:
        timer = QTimer(self)  # the page must first grow to hold a fold that has just opened
        timer.timeout.connect(lambda: self.ensureWidgetVisible(widget, 0, 20))
        timer.timeout.connect(timer.deleteLater)
        timer.setSingleShot(True)
        timer.start(_LAYOUT_MS)

    def focusNextPrevChild(self, is_next: bool) -> bool:
        """A pressed button is disabled while it works. The page must not scroll away from it."""
        focused, place = self.focusWidget(), self.verticalScrollBar().value()
        has_moved = super().focusNextPrevChild(is_next)
        if focused is not None and not (focused.isEnabled() and focused.isVisible()):
            self.verticalScrollBar().setValue(place)
        return bool(has_moved)

    def close(self) -> None:
        for widget in self._widgets:
            widget.close()

    def _move(self, section: _Section, applies: bool, place: int) -> None:
        section.applies, frame = applies, section.frame
        (self._rest if applies else self._main).layout().removeWidget(frame)
        (self._main if applies else self._rest).layout().insertWidget(place, frame)
        if isinstance(frame, Fold):
            frame.set_minor(not applies)
            frame.set_open(applies and section.starts_open(self._facts))
