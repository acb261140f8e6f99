"""A section with a heading, which a click opens and closes."""

from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QSizePolicy, QToolButton, QVBoxLayout, QWidget

from .scrolling import bring_into_view

_HEADING_STYLE = """
    QToolButton { border: none; border-bottom: 1px solid palette(mid); padding: 2px 0;
                  font-weight: %s }
    QToolButton:focus { border-bottom-color: palette(highlight) }
"""


class Fold(QWidget):
    def __init__(self, title: str, body: Any, is_open: bool = False) -> None:
        super().__init__()
        self.title, self.body = title, body
        self.heading = QToolButton()
        self.heading.setText(title.replace("&", "&&"))
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.heading.clicked.connect(self._toggle)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.heading)
        layout.addWidget(body)
        self.set_minor(False)
        self.set_open(is_open)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.heading.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self.body.setVisible(is_open)

    def set_minor(self, is_minor: bool) -> None:
        """A fold inside another fold has a lighter heading."""
        self.heading.setStyleSheet(_HEADING_STYLE % ("normal" if is_minor else "bold"))

    def _toggle(self) -> None:
        self.set_open(not self.is_open)
        if self.is_open:
            bring_into_view(self.heading, self)


def folds_around(widget: Any) -> list[Fold]:
    """Returns the folds that hold this widget, from the innermost to the outermost."""
    parent = widget.parentWidget()
    if parent is None:
        return []
    return [parent] * isinstance(parent, Fold) + folds_around(parent)
