"""Writes every sounding that is used or classified, while the engine georeferences it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..engine import Engine, Survey
from ..engine.unknown_values import check_known
from ..errors import ExportError
from ..georeference import Soundings
from ..ground.classes import BED, UNCLASSIFIED, classes_of
from ..kernel import Bytes, Floats
from ..settings.export import ExportSettings
from ..surface.running_mean import HORIZONTAL_95, VERTICAL_95
from .clouds import Write, writing_cloud
from .datum_checks import checked_choices
from .files import as_export_error, check_writable
from .projection import Projection
from .tags import tags_of
from .writers import SOUNDINGS, writer_for

FORMAT_VERSION = 1
COLUMNS = ("time", "line", "class", "intensity", "uncertainty", "horizontal_uncertainty")


@dataclass
class WrittenPoints:
    count: int = 0
    warnings: list[str] = field(default_factory=list)


@contextmanager
def writing_points(
    engine: Engine, paths: Sequence[Path], choices: ExportSettings | None = None
) -> Iterator[WrittenPoints]:
    """Writes the soundings that are kept within the block, which should end with `engine.finish`.

    The files appear when the block ends. If it raises an error, no file is left or replaced.
    """
    written, writers = WrittenPoints(), list[tuple[Path, Write]]()
    began: list[Survey] = []

    def begin(near: Floats) -> None:
        """Opens the files. The CRS and the datum are not known before the first soundings."""
        began.append(survey := engine.blank_survey())
        checked = checked_choices(survey, choices or ExportSettings(), (near[0], near[1]))
        projection = Projection.of_export(survey, checked, (near[0], near[1]))
        tags = {"ROSSURFACE_POINTS_FORMAT": str(FORMAT_VERSION)} | tags_of(survey, projection)
        written.warnings += projection.warnings
        for path in paths:
            cloud = writing_cloud(path, COLUMNS, projection, tags)
            writers.append((path, files.enter_context(cloud)))

    def add(soundings: Soundings) -> None:
        statuses, is_classified = soundings.statuses, bool(len(soundings.classes))
        given = soundings.classes if is_classified else np.zeros_like(statuses)
        if not (kept := (classes := classes_of(statuses, given)) > 0).any():
            return
        if not began:
            begin(soundings.xyz[kept.argmax()])
        if not is_classified:
            plain = _bed_or_unclassified(soundings, began[0].water_level_m)
            classes = np.where(soundings.kept, plain, classes)
        rows = _rows(soundings, classes)[kept]
        written.count += len(rows)
        for path, write in writers:
            with as_export_error(path):
                write(rows)

    for path in paths:
        writer_for(path, SOUNDINGS)
        check_writable(path)
    with ExitStack() as files:
        if paths:
            engine.consumers.append(add)
            files.callback(engine.consumers.remove, add)
        yield written
        if paths:
            engine.check_surface()
            check_known(engine.unknown)
        if began and began[0].crs != engine.crs:
            raise ExportError("The CRS changed while the points were written. Use one pin.")


def _bed_or_unclassified(soundings: Soundings, water_level_m: float | None) -> Bytes:
    """A lidar's return may be a tree or a roof, so only a sounding under water has a class."""
    is_bed = soundings.xyz[:, 2] <= (-np.inf if water_level_m is None else water_level_m)
    is_bed |= any(ping.is_sonar for ping in soundings.messages)
    return np.where(is_bed, np.uint8(BED), np.uint8(UNCLASSIFIED))


def _rows(soundings: Soundings, classes: Bytes) -> Floats:
    unknown, tpu = np.full(len(soundings), np.nan), soundings.tpu
    return np.column_stack(
        [
            soundings.xyz,
            soundings.times_s,
            soundings.lines + 1,
            classes,
            soundings.intensities_db if len(soundings.intensities_db) else unknown,
            VERTICAL_95 * np.sqrt(tpu["random"] + tpu["systematic"]) if len(tpu) else unknown,
            HORIZONTAL_95 * np.sqrt(tpu["horizontal"]) if len(tpu) else unknown,
        ]
    )
