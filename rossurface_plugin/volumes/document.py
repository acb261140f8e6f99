"""A PDF whose text, tables and plots flow down its pages. Sizes are in millimetres."""

import math
import textwrap
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from .. import __version__
from ..export.files import replacing
from ..export.ownership import picture_mark
from ..settings.sheet import SheetSettings
from .ground import Particulars
from .plots import INK, RULE, SOFT, TINT
from .tables import ResultTable

_A4, _LETTER = (210.0, 297.0), (215.9, 279.4)
_INCH, _MARGIN, _TOP, _BOTTOM, _ROW = 25.4, 15.0, 30.0, 20.0, 4.6
_TEXT_PT, _LETTER_MM = 7.5, 0.2  # a letter's width, for each point of its size
_LONGEST_NAME = 28
_GUTTER = 12.0
_SHORT_TABLE = 22  # one with fewer rows stays on one page


class FlowingDocument:
    """It is on Letter paper if the results are in feet."""

    def __init__(self, kind: str, block: SheetSettings, about: Particulars) -> None:
        self._kind, self._title, self._block, self._about = kind, block.title, block, about
        self._size = np.array(_A4 if about.unit.is_metric else _LETTER)
        self.width = float(self._size[0] - 2 * _MARGIN)
        self.page_room = float(self._size[1] - _TOP - _BOTTOM)
        self._pages: list[Figure] = []
        self.new_page()

    def new_page(self) -> None:
        self._pages.append(Figure(self._size / _INCH))
        self._down = _TOP
        if self._title:
            self.text(0, 14, self._kind.upper(), 7, color=SOFT)
        heading = textwrap.shorten(self._title or self._kind, 70, placeholder="…")
        self.text(0, 21, heading, 15 if len(heading) < 48 else 10.5, weight="bold")
        self._rule(24, INK, 1.2)

    def reserve(self, height: float) -> float:
        """Takes room on this page or on a new one, and returns its top."""
        self._keep_together(height)
        self._down += height
        return self._down - height

    def text(self, across: float, down: float, text: str, size: float, **style: Any) -> None:
        style.setdefault("color", INK)
        self._pages[-1].text(*self._place(across, down), text, size=size, parse_math=False, **style)

    def axes(self, across: float, down: float, width: float, height: float) -> Any:
        wide, high = (width, height) / self._size
        return self._pages[-1].add_axes((*self._place(across, down + height), wide, high))

    def heading(self, text: str, room_below: float = 20) -> None:
        lines = textwrap.wrap(text, int(self.width / (9.5 * _LETTER_MM * 1.1)))
        self._keep_together(4 + 5 * len(lines) + room_below)
        self.reserve(4)
        for line in lines:
            self.text(0, self.reserve(5) + 3.2, line, 9.5, weight="bold")

    def paragraph(self, text: str, colour: str = INK, indent: float = 0, label: str = "") -> None:
        width = int((self.width - indent) / (_TEXT_PT * _LETTER_MM * 0.92))
        for number, line in enumerate(textwrap.wrap(text, width)):
            down = self.reserve(3.9) + 3
            self.text(indent, down, line, _TEXT_PT, color=colour)
            if label and not number:
                self.text(0, down, label, _TEXT_PT, color=SOFT)
        self._down += 0.6

    def particulars(self, has_plan: bool = True) -> None:
        about, block = self._about, self._block
        rows = {
            "Client": block.client,
            "Surveyor": block.surveyor,
            "Surveyed": block.dates or about.dates,
            "Equipment": block.equipment,
            "Survey": about.surface,
            "Earlier survey": about.earlier,
            "Design": about.design[:1].upper() + about.design[1:],
            "Heights": about.datum[:1].upper() + about.datum[1:],
            "CRS": about.crs if has_plan else "",
        }
        for label, text in rows.items():
            if text:
                self.paragraph(text, INK, 25, label)

    def summary(self, sentences: Sequence[str]) -> None:
        self.reserve(2)
        for sentence in sentences:
            for line in textwrap.wrap(sentence, int(self.width / (8.5 * _LETTER_MM * 1.1))):
                self.text(0, self.reserve(4.6) + 3.3, line, 8.5, weight="bold")
        self.reserve(1)

    def table(self, table: ResultTable, beside: int = 1) -> None:
        """A narrow table may be cut into parts that stand beside each other."""
        rows = [[_shortened(name), *cells] for name, *cells in table.rows]
        heads = [head.replace(" (", "\n(") for head in table.heads]
        width = (self.width + _GUTTER) / beside - _GUTTER
        columns = zip(heads, *rows, strict=True)
        letters = np.array([max(map(len, "\n".join(cells).split("\n"))) + 2 for cells in columns])
        size = min(_TEXT_PT, width / letters.sum() / _LETTER_MM)
        spare = (width - letters.sum() * size * _LETTER_MM) / len(letters)
        rights = np.cumsum(letters * size * _LETTER_MM + spare) - 1
        count = math.ceil(len(rows) / beside)
        self.heading(table.title, ((count if count < _SHORT_TABLE else 4) + 2) * _ROW)
        while rows:
            self._keep_together(8 + _ROW)
            top = self._down
            room = int((self._size[1] - _BOTTOM - top - 8) / _ROW + 1e-6)
            count, bottom = min(math.ceil(len(rows) / beside), room), top
            for left in np.arange(beside) * (width + _GUTTER):
                self._down, part, rows = top, rows[:count], rows[count:]
                if part:
                    has_total = table.has_total and not rows
                    self._table_part(heads, part, has_total, left, left + rights, size)
                    bottom = max(bottom, self._down)
            self._down = bottom
        self._down += 1
        self.paragraph(table.note, SOFT)

    def save(self, path: Path) -> None:
        footer = f"{self._about.surface} · {date.today():%Y-%m-%d} · ROS Surface {__version__}"
        pages, metadata = self._pages, picture_mark(path)["metadata"]
        with (
            replacing(path) as draft,
            rc_context({"pdf.fonttype": 42}),  # so that the text can be searched and copied
            PdfPages(draft, metadata=metadata | {"Title": self._title or self._kind}) as pdf,
        ):
            for number, page in enumerate(pages, 1):
                self._pages, down = [page], self._size[1] - 11
                self._rule(down - 3.5, RULE, 0.6)
                self.text(0, down, footer, 6.5, color=SOFT)
                count = f"Page {number} of {len(pages)}"
                self.text(self.width, down, count, 6.5, color=SOFT, ha="right")
                pdf.savefig(page, dpi=200)

    def _keep_together(self, height: float) -> bool:
        """Starts a new page unless this much room is left. Returns whether it did."""
        if is_full := self._down + height > self._size[1] - _BOTTOM + 1e-6:
            self.new_page()
        return bool(is_full)

    def _table_part(
        self,
        heads: Sequence[str],
        rows: Sequence[Sequence[str]],
        has_total: bool,
        left: float,
        rights: Any,
        size: float,
    ) -> None:
        def write(cells: Sequence[str], down: float, **style: Any) -> None:
            self.text(left + 1, down, cells[0], size, **style)
            for cell, right in zip(cells[1:], rights[1:], strict=True):
                self.text(right, down, cell, size, ha="right", **style)

        span = left, rights[-1] + 1
        write(heads, self.reserve(8) + 6.5, color=SOFT)
        self._rule(self._down, INK, 0.6, span)
        for row in rows:
            top, is_total = self.reserve(_ROW), has_total and row is rows[-1]
            if is_total:
                corner, extent = self._place(left, top + _ROW), (span[1] - left, _ROW) / self._size
                self._pages[-1].add_artist(Rectangle(corner, *extent, color=TINT, zorder=0))
            write(row, top + 3.3, weight="bold" if is_total else "normal")
            self._rule(self._down, RULE, 0.4, span)

    def _rule(
        self, down: float, colour: str, width: float, span: tuple[float, float] | None = None
    ) -> None:
        ends = np.array([self._place(across, down) for across in span or (0, self.width)])
        self._pages[-1].add_artist(Line2D(*ends.T, color=colour, linewidth=width))

    def _place(self, across: float, down: float) -> tuple[float, float]:
        return (_MARGIN + across) / self._size[0], 1 - down / self._size[1]


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:13]}…{name[-14:]}"
