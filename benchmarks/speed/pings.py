"""A multibeam's pings, from a bag and a log to a GeoTIFF, against the first release."""

from operator import attrgetter
from pathlib import Path

from rossurface_plugin.events import SensorMessage
from rossurface_plugin.recording import journal, messages
from rossurface_plugin.recording.folder import Recording
from rossurface_plugin.recording.parts import Message, Packet, PartWriter
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.sources import FileSource, tlog_records

from .figure import Figures, aside
from .release import ROUNDS, ProcessJob, against_release, as_flags

_SMALL_S, _LARGE_S, _PINGS_A_SECOND = 8, 600, 10


def pings(folder: Path) -> Figures:
    scenario = Scenario(scene="garda", sensor="detections")
    small, large = (record(scenario, folder / f"{s}", s) for s in (_SMALL_S, _LARGE_S))
    # The release had another default for the filling, so both get the same.
    settings = large.simulation.settings() | {"fill_m": "2"}
    del settings["water_level_m"]  # the release needs a home for it, and the log has none
    inputs = [small.bag, small.tlog], [large.bag, large.tlog]
    found = against_release(folder, *inputs, *as_flags(settings))
    yield found.figure("256-beam pings, from a bag and a log to a GeoTIFF", 4)
    yield aside("… pings a second", f"{_LARGE_S * _PINGS_A_SECOND / found.ours.cpu_s:,.0f}")
    typed = Settings(**settings)
    small_job, job = ([_as_recording(folder, *each, typed)] for each in inputs)
    rebuild = ProcessJob(small_job, job, [])
    rebuild_s = min(rebuild.cost(folder / "rebuilt.tif").cpu_s for _ in range(ROUNDS))
    yield aside(
        "… from the same survey's recording", f"{_LARGE_S * _PINGS_A_SECOND / rebuild_s:,.0f}"
    )


def _as_recording(parent: Path, bag: Path, tlog: Path, settings: Settings) -> Path:
    with tlog.open("rb") as stream:
        packets = [
            Packet(arrival_s, data[start:end])
            for data, records in tlog_records.pieces(stream)
            for arrival_s, start, end in records[["arrival_s", "start", "end"]].tolist()
        ]
    scans = (each for each in FileSource([bag, tlog], settings) if isinstance(each, SensorMessage))
    pings = filter(None, (messages.as_recorded(each)[1] for each in scans))
    recording, texts = Recording.create(parent), journal.as_recorded(settings)
    recording.note(journal.Entry(journal.EntryKind.BEGIN, packets[0].arrival_s, texts, 1))
    part = PartWriter(recording.folder, 1)
    items: list[Packet | Message] = [*packets, *pings]
    for item in sorted(items, key=attrgetter("arrival_s")):
        part.add(item)
    part.close()
    recording.close()
    return recording.folder
