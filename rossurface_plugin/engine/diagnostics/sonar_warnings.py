"""Doubts about how a sonar is set up."""

from collections.abc import Iterator

from ...events import KeyedWarning
from ...sensors import Scan
from ...settings import Settings
from ...settings.profiles import INVERTED, LOOKING_DOWN, UPRIGHT
from ..backscatter import why_uncorrected


def sonar_warnings(
    scan: Scan | None, in_world_frame: bool, settings: Settings
) -> Iterator[KeyedWarning]:
    """`scan` is the latest."""
    yield "uncorrected", why_uncorrected(settings, scan, in_world_frame)
    if scan is None:
        return
    if scan.sound_speed_guessed:
        speed = f"{scan.sound_speed_m_s:.0f} m/s"
        yield "no sound speed", f"The sonar gives no sound speed, so {speed} is taken as its own."
    # Another type's mount for looking down is the mistake to catch: any other may be meant.
    if scan.is_swath and settings.mount_deg in (LOOKING_DOWN, INVERTED):
        yield "mount", _mount_advice(scan, "0,0,0")
    elif scan.fan_rad and settings.profile == "multibeam" and settings.mount_deg == UPRIGHT:
        yield "mount", _mount_advice(scan, "0,-90,0")


def _mount_advice(scan: Scan, mount: str) -> str:
    return (
        f"With this mount the sonar does not look down. For a {scan.type_name} that needs {mount}, "
        "or empty Mount angles."
    )
