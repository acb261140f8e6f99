"""Asks how each kind of table is to be read, and remembers the answers by the tables' titles."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import Qt
from qgis.utils import OverrideCursor

from ...errors import InputError, UnknownValueError
from ...settings import Settings
from ...settings.columns import TABLE_SETTINGS, TableChoices, table_choices
from ...sources.readers import LAS, format_of, las
from ...sources.tables.preview import OpenedTable, columns_text, tables_in
from ..translation import tr
from . import dialogs
from .table_dialog import TableDialog

_KEY, _MOST_REMEMBERED = "rossurface/table_choices", 100
_MOST_NAMES = 3


def confirm_tables(
    parent: Any, paths: Sequence[Path], settings: Settings, adds: bool
) -> dict[str, Any] | None:
    """Returns the changes of settings that read these files as confirmed. None is Cancel."""
    with OverrideCursor(Qt.CursorShape.WaitCursor):
        files = [tables for path in paths if (tables := tables_in(path, settings))]
        doubts = _doubts_of_clouds(paths, settings)
    if not (files or doubts):
        return {}
    kinds: dict[str, list[list[OpenedTable]]] = {}
    for tables in files:  # each workbook with several sheets is a question of its own
        kinds.setdefault(str(tables[0].text.path) if tables[1:] else tables[0].key, []).append(
            tables
        )
    texts, remembered = settings.as_text(), _remembered()
    typed = {name: texts[name] for name in TABLE_SETTINGS if not _is_automatic(settings, name)}
    of_job = table_choices(settings.table_choices or "{}") if adds else {}
    overruled: set[str] = set()
    if doubts:
        if (is_in_feet := _ask_for_feet(parent, list(doubts))) is None:
            return None
        for name, (feet, metres) in doubts.items():
            of_job[name] = {"depth_unit": feet if is_in_feet else metres}

    def first_choices(table: OpenedTable) -> dict[str, str]:
        return remembered.get(table.key, {}) | typed

    for tables, *others in kinds.values():
        dialog = TableDialog(parent, tables, settings, first_choices, len(others))
        is_accepted = dialog.exec()
        dialog.deleteLater()
        if not is_accepted:
            return None
        table, choices = dialog.table, dialog.choices
        overruled |= {name for name in typed if choices.get(name) != typed[name]}
        remembered.pop(table.key, None)
        remembered |= {table.key: choices} if choices else {}
        is_alone = not (others or adds)
        of_job[table.key] = (_guesses(dialog) if is_alone else {}) | choices
        if tables[1:]:
            of_job[table.text.path.name] = {"table_sheet": table.text.sheet}
    QgsSettings().setValue(_KEY, json.dumps(dict([*remembered.items()][-_MOST_REMEMBERED:])))
    automatic: dict[str, Any] = {name: getattr(Settings, name) for name in overruled}
    of_job = {key: choices for key, choices in of_job.items() if choices}
    text = json.dumps(of_job, ensure_ascii=False) if of_job else None
    return automatic | {"table_choices": text}


def _doubts_of_clouds(paths: Sequence[Path], settings: Settings) -> dict[str, tuple[str, ...]]:
    """Returns the likely units of each LAS file that gives none, by the file's name."""
    doubts = {}
    for path in filter(Path.is_file, paths):
        try:
            if format_of(path) is LAS:
                las.read(path, replace(settings, ground="off"))
        except UnknownValueError as error:
            doubts[path.name] = error.likely
        except InputError:
            continue  # opening it will say why
    return doubts


def _ask_for_feet(parent: Any, names: Sequence[str]) -> bool | None:
    question = tr("The x and y of {files} are in feet. Which unit are the heights in?")
    files = ", ".join(names[:_MOST_NAMES]) + ", …" * (len(names) > _MOST_NAMES)
    answers = {tr("Feet"): True, tr("Metres"): False}
    return answers.get(dialogs.ask(parent, question.format(files=files), *answers))


def _guesses(dialog: TableDialog) -> dict[str, str]:
    """The surveyor has seen and confirmed these for one file, so they need no warning there."""
    preview = dialog.preview
    roles = {"columns": columns_text(preview.roles, ["altimeter"])}
    unit = preview.chosen["depth_unit"]
    return roles | ({"depth_unit": unit} if unit == "m" else {})


def _is_automatic(settings: Settings, name: str) -> bool:
    return bool(getattr(settings, name) == getattr(Settings, name))


def _remembered() -> TableChoices:
    with suppress(ValueError):
        return table_choices(str(QgsSettings().value(_KEY, "{}")))
    return {}
