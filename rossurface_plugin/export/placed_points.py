"""Every sounding that goes into a surface, written while the engine places it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..engine import Engine, Survey
from ..errors import ExportError
from ..georeference import Soundings
from ..kernel import Floats
from .clouds import SUFFIXES, Write, writing_cloud
from .files import as_export_error, check_writable
from .projection import Projection
from .tags import tags_of

FORMAT_VERSION = 1


@dataclass
class WrittenPoints:
    count: int = 0
    warnings: list[str] = field(default_factory=list)


def check_points_format(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ExportError(f"Give the points a name that ends in .laz, .las or .xyz, not {path}.")


@contextmanager
def writing_points(
    engine: Engine, paths: Sequence[Path], crs: str | None = None
) -> Iterator[WrittenPoints]:
    """Writes what the engine places within the block, which should end with its `finish`.

    The files appear when the block ends. If it raises, as to cancel, nothing is left or replaced.
    """
    written, writers = WrittenPoints(), list[tuple[Path, Write]]()
    began: list[Survey] = []

    def begin(near: Floats) -> None:
        """Only the first points settle the CRS and the datum."""
        began.append(survey := engine.blank_survey())
        projection = Projection(survey.crs, crs, (near[0], near[1]))
        tags = {"ROSSURFACE_POINTS_FORMAT": str(FORMAT_VERSION)} | tags_of(survey, projection)
        written.warnings += projection.warnings
        for path in paths:
            cloud = writing_cloud(path, ["time"], projection, tags)
            writers.append((path, files.enter_context(cloud)))

    def add(soundings: Soundings) -> None:
        rows = np.column_stack([soundings.xyz, soundings.times_s])[soundings.kept]
        if not len(rows):
            return
        if not began:
            begin(rows[0])
        written.count += len(rows)
        for path, write in writers:
            with as_export_error(path):
                write(rows)

    for path in paths:
        check_points_format(path)
        check_writable(path)
    with ExitStack() as files:
        if paths:
            engine.consumers.append(add)
            files.callback(engine.consumers.remove, add)
        yield written
        if paths:
            engine.check_surface()
        if began and began[0].crs != engine.crs:
            raise ExportError("The CRS changed while the points were written: use one pin.")
