"""The table of what can be measured. The command, Processing, scripts and the dock follow it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import ExportError
from ..progress import Progress
from ..settings.sheet import SheetSettings
from . import figures, tables
from .capacity import measure_capacity
from .ground import ComparedGround
from .plan_view import section_plan, volume_plan
from .quantities import measure_volumes
from .section_drawing import write_section_dxf
from .sections import draw_sections
from .settings import OF_CAPACITY, OF_SECTIONS, OF_VOLUMES


@dataclass(frozen=True)
class Product:
    """Each function takes what `measure` returns, which has `particulars` and `warnings`."""

    name: str
    settings: Sequence[str]  # the names of those that it uses
    measure: Callable[[ComparedGround, Progress], Any]
    tables: Callable[[Any], list[tables.ResultTable]]
    figures: Callable[[Any], figures.Figures]
    write_pdf: Callable[[ComparedGround, Any, Path, SheetSettings], None]
    other_writers: Mapping[str, Callable[[Any, Path], None]]  # by suffix
    summary: Callable[[Any], list[str]] = lambda _: []

    @property
    def suffixes(self) -> list[str]:
        return [".pdf", *self.other_writers]

    def check_format(self, path: Path) -> None:
        if path.suffix.lower() not in self.suffixes:
            *others, last = self.suffixes
            raise ExportError(
                f"Cannot write {path}. Give a name that ends in {', '.join(others)} or {last}."
            )

    def write(self, ground: ComparedGround, found: Any, path: Path, block: SheetSettings) -> None:
        """A PDF takes its title, client, surveyor, equipment and dates from `block`."""
        self.check_format(path)
        if writer := self.other_writers.get(path.suffix.lower()):
            writer(found, path)
        else:
            self.write_pdf(ground, found, path, block)


def _volume_pdf(ground: ComparedGround, found: Any, path: Path, block: SheetSettings) -> None:
    from .pdfs import write_volume_pdf  # matplotlib is slow to import

    write_volume_pdf(found, volume_plan(ground, found), path, block)


def _capacity_pdf(_: ComparedGround, found: Any, path: Path, block: SheetSettings) -> None:
    from .pdfs import write_capacity_pdf

    write_capacity_pdf(found, path, block)


def _section_pdf(ground: ComparedGround, found: Any, path: Path, block: SheetSettings) -> None:
    from .pdfs import write_section_pdf

    write_section_pdf(found, section_plan(ground, found), path, block)


VOLUMES = Product(
    "volumes",
    OF_VOLUMES,
    measure_volumes,
    tables.volume_tables,
    figures.volume_figures,
    _volume_pdf,
    {".csv": figures.write_volume_csv},
    tables.volume_summary,
)
CAPACITY = Product(
    "capacity",
    OF_CAPACITY,
    measure_capacity,
    lambda found: [tables.capacity_table(found)],
    figures.capacity_figures,
    _capacity_pdf,
    {".csv": figures.write_capacity_csv},
    tables.capacity_summary,
)
SECTIONS = Product(
    "sections",
    OF_SECTIONS,
    draw_sections,
    tables.section_tables,
    figures.section_figures,
    _section_pdf,
    {".csv": figures.write_section_csv, ".dxf": write_section_dxf},
)
