"""Steps of the position and of the clocks. Which side of one is right, no telemetry can tell."""

from collections.abc import Iterator

from ...events import KeyedWarning
from ...navigation import Vehicle
from ...text.times import time_of_day

_LISTED = 4


def step_warnings(vehicle: Vehicle, is_timed: bool) -> Iterator[KeyedWarning]:
    """`is_timed` says whether any points rest on the clocks."""
    if jumps := _listed(vehicle.jumps, "{:,.0f} m"):
        yield (
            "jump",
            f"The position jumped by {jumps}, so the points on one side of that are misplaced: "
            "reject that time, and run it again.",
        )
    if is_timed and (steps := _listed(vehicle.clock_steps, "{:+,.1f} s")):
        yield (
            "clock step",
            f"The telemetry's clock or its delay stepped by {steps}: unless the sensor's did too, "
            "the points on one side of that are misplaced, so reject that time or correct its lag.",
        )


def _listed(steps: list[tuple[float, float]], size: str) -> str:
    texts = [f"{size.format(by)} at {time_of_day(at_s)}" for at_s, by in steps[:_LISTED]]
    return ", ".join(texts) + " and later" * (len(steps) > _LISTED)
