"""Explains why all the points of a message were lost, and gives the remedy."""

import numpy as np

from ...events import Skip
from ...kernel import Integers
from ...sensors import PointStatus
from .status import State
from .wording import Wording

Diagnosis = tuple[State, str]  # with the advice
Loss = PointStatus | Skip

_NO_VALID_POINTS = (
    State.NO_VALID_POINTS,
    "Every point is invalid or outside the range window. Widen the Range window (--range-window), "
    "and check that the sensor reports metres.",
)
_DIAGNOSES: dict[Loss | None, Diagnosis] = {
    PointStatus.NO_POSE: (
        State.NO_POSE,
        "The telemetry has no pose for the time of the points{detail}. Check the Latency (--lag), "
        "and that {words.attitude} and {words.position} arrive at 5 Hz or more.",
    ),
    PointStatus.NO_TIDE: (
        State.NO_TIDE,
        "There is no tide for the time of the soundings{detail}. Empty the Tide (--tide) to see "
        "them now, and rebuild from the recording when you have the gauge's file.",
    ),
    PointStatus.NO_RTK: (
        State.NO_RTK,
        "There is no RTK height{detail}. Check the receiver, or choose another Height source "
        "(--vertical). A recording keeps these soundings.",
    ),
    PointStatus.WILD: (
        State.NO_VALID_POINTS,
        "The points lie far from the survey. Check the Frame of points (--frame), and that the "
        "points are in metres.",
    ),
    PointStatus.OTHER_DATUM: (
        State.NO_VALID_POINTS,
        "These heights count from another zero than the surface's. This happens with a table, and "
        "with Earth-centred points that have no geoid. Export and clear the surface first, or "
        "choose another Topic (--topic).",
    ),
    PointStatus.LOW_CONFIDENCE: (
        State.NO_VALID_POINTS,
        "The echo sounder does not trust its depths. Check that it is in the water, or lower the "
        "Minimum confidence (--min-confidence).",
    ),
    PointStatus.FLAGGED: (
        State.NO_VALID_POINTS,
        "The sonar flags its beams as bad. Check its range and its gates.",
    ),
    PointStatus.SURFACE_FULL: (
        State.SURFACE_FULL,
        "The surface is full, and no part of it can be moved to the disk. Raise the Memory limit "
        "(--max-tiles), or export and clear the surface.",
    ),
    PointStatus.REJECTED: (State.NO_VALID_POINTS, "Every sounding is rejected. Undo a rejection."),
    Skip.EMPTY_MESSAGE: (
        State.EMPTY_MESSAGES,
        "The messages hold no points. Check that the sensor is running.",
    ),
    Skip.MALFORMED_MESSAGE: (
        State.BAD_MESSAGES,
        "The messages cannot be read{detail}. Check the sensor's driver.",
    ),
}


def explain(loss: Loss | None, detail: str, in_world_frame: bool, words: Wording) -> Diagnosis:
    if loss is PointStatus.NO_HOME:
        if in_world_frame:
            need, other_way = "a world frame", "choose a topic in the sensor's frame"
        else:
            need, other_way = "the water surface", "use the vehicle's altitude with no water level"
        cause = f"The vehicle has not reported its home, which is needed to locate {need}."
        return State.NO_HOME, f"{cause} {words.home_remedy}, or {other_way}."
    state, advice = _DIAGNOSES.get(loss, _NO_VALID_POINTS)
    return state, advice.format(detail=f", because {detail}" if detail else "", words=words)


def thinning(left_out: int, used: int, is_recorded: bool) -> str:
    """Returns the warning for a live surface that misses some of the messages."""
    export = "An export is rebuilt from the recording."
    if not is_recorded:
        export = "Exports are thinned too. To avoid that, turn on Record live surveys (--record)."
    return (
        f"This computer could not keep up, so the live surface is thinned. It lacks {left_out:,} "
        f"of {left_out + used:,} messages. {export}"
    )


def last_step(counts: Integers) -> PointStatus | None:
    """Returns the status of the points that got farthest through the pipeline."""
    # The statuses are numbered in the pipeline's order, except for the four that are named here.
    for no_height in (PointStatus.NO_TIDE, PointStatus.NO_RTK):
        if counts[no_height] and not counts[PointStatus.KEPT]:
            return no_height
    for filtered in (PointStatus.LOW_CONFIDENCE, PointStatus.FLAGGED):
        if counts[filtered] and not counts[PointStatus.SPIKE : PointStatus.LOW_CONFIDENCE].any():
            return filtered
    reached = np.flatnonzero(counts[: PointStatus.LOW_CONFIDENCE])
    return PointStatus(int(reached[-1])) if len(reached) else None
