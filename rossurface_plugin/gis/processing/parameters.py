"""The parameters that several tools have, and those that come from declared settings."""

from collections.abc import Container, Iterator
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ...settings import SPECS, Spec
from ...settings.kinds import Choice, File, Number, Numbers, Switch
from ...settings.spec import Declared, specs_of
from ..setting_labels import label_of
from ..translation import tr, translated

SURVEY_SPECS = {name: spec for name, spec in SPECS.items() if not spec.live_only}
_USUAL = ("topic", "profile", "mount_deg", "lever_frd", "time", "lag_ms")


def name_of(spec: Spec) -> str:
    """--swath-angle is SWATH_ANGLE."""
    return spec.flag.upper().replace("-", "_")


def described(parameter: Any, text: str, is_advanced: bool = False) -> Any:
    parameter.setHelp(text)
    if is_advanced:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return parameter


def survey_inputs(*usual: str) -> Iterator[Any]:
    """The files, and every setting. None has a default, which would override a recording's own."""
    # One file each: QGIS's dialogs forget a list's files that are no layers, when it is restored.
    file = QgsProcessingParameterFile("INPUT", tr("Bag, log or table"), optional=True)
    yield described(file, tr("The file with the soundings."))
    log = QgsProcessingParameterFile("TELEMETRY", tr("Telemetry log"), optional=True)
    yield described(log, tr("The .tlog or DataFlash log that gives a bag its pose."))
    more = QgsProcessingParameterMultipleLayers(
        "MORE", tr("More files"), Qgis.ProcessingSourceType.File, optional=True
    )
    yield described(more, tr("A recording's journal.jsonl stands for its folder."), True)
    folder = QgsProcessingParameterFile(
        "FOLDER",
        tr("A recording, or a ROS 2 bag"),
        Qgis.ProcessingFileParameterBehavior.Folder,
        optional=True,
    )
    yield described(folder, tr("A recording has its own settings. Those given here correct them."))
    setup = QgsProcessingParameterFile(
        "SETTINGS", tr("Set-up file"), optional=True, fileFilter="TOML (*.toml)"
    )
    yield described(setup, tr("As the dock saves them. The other parameters override it."))
    for name, spec in SURVEY_SPECS.items():
        yield parameter_for(spec, None, is_advanced=name not in (*_USUAL, *usual))
    yield from _rejections()


def declared(group: type[Declared], usual: Container[str] = ()) -> Iterator[Any]:
    for name, spec in specs_of(group).items():
        yield parameter_for(spec, getattr(group, name), is_advanced=name not in usual)


def parameter_for(spec: Spec, default: Any = None, is_advanced: bool = False) -> Any:
    name, text = name_of(spec), translated(spec.help)
    label = label_of(spec)
    optional: dict[str, Any] = {"defaultValue": default, "optional": default is None}
    match spec.kind:
        case Switch():
            parameter = QgsProcessingParameterBoolean(name, label, bool(default))
        case Choice(labels):
            parameter = QgsProcessingParameterEnum(
                name, label, list(labels), usesStaticStrings=True, **optional
            )
            meanings = (f"{word}: {translated(each)}" for word, each in labels.items())
            text += " " + "; ".join(meanings) + "."
        case Number(lowest, highest, whole, zero):
            kinds = Qgis.ProcessingNumberParameterType
            parameter = QgsProcessingParameterNumber(
                name, label, kinds.Integer if whole else kinds.Double, **optional
            )
            parameter.setMinimum(min(lowest, 0) if zero else lowest)
            parameter.setMaximum(highest)
            parameter.setMetadata({"widget_wrapper": {"decimals": 0 if whole else 3}})
            text += " " + tr("0 means {word}.").format(word=translated(zero)) if zero else ""
        case File() if not getattr(spec.kind, "number", None):
            kinds = f"{translated(spec.label)} ({spec.kind.patterns});;{tr('All files')} (*)"
            parameter = QgsProcessingParameterFile(name, label, optional=True, fileFilter=kinds)
        case kind:
            label += f": {kind.form()}" if isinstance(kind, Numbers) else ""
            shown = spec.show(default) or None
            parameter = QgsProcessingParameterString(name, label, shown, optional=shown is None)
    if spec.unset:
        text += " " + tr("If empty: {meaning}.").format(meaning=translated(spec.unset))
    return described(parameter, text, is_advanced)


def polygons(name: str, label: str, text: str, optional: bool = False) -> Any:
    kinds = [Qgis.ProcessingSourceType.VectorPolygon]
    return described(
        QgsProcessingParameterFeatureSource(name, label, kinds, optional=optional), text
    )


def _rejections() -> Iterator[Any]:
    text = tr("The soundings within these polygons are left out.")
    yield described(polygons("REJECT", tr("Rejected places"), text, True), text, True)
    times = QgsProcessingParameterString("REJECT_TIME", tr("Rejected times"), optional=True)
    text = tr("Such as 2026-06-01T14:02/14:05:30, with semicolons between several.")
    yield described(times, text, True)
    cleared = QgsProcessingParameterBoolean("WITH_CLEARED", tr("Use cleared soundings"), False)
    yield described(cleared, tr("Those of a recording, from before a Clear."), True)


def overwrite() -> Any:
    parameter = QgsProcessingParameterBoolean("OVERWRITE", tr("Overwrite"), False)
    text = tr(
        "Lets an output replace another program's file, or the only copy of a survey that was "
        "not recorded."
    )
    return described(parameter, text)


def target(name: str, label: str, kinds: str, is_usual: bool = True) -> Any:
    """A file that may be skipped, and by default is unless it `is_usual`."""
    return QgsProcessingParameterFileDestination(
        name, label, kinds, optional=True, createByDefault=is_usual
    )
