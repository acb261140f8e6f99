"""What it means when a whole message is lost, and the remedy."""

import numpy as np

from ...events import Skip
from ...kernel import Integers
from ...sensors import PointStatus
from .status import State

Finding = tuple[State, str]
Loss = PointStatus | Skip

_NO_VALID_POINTS = (
    State.NO_VALID_POINTS,
    "Every point is invalid or outside the range window: widen it, and check that the sensor "
    "reports metres.",
)
_FINDINGS: dict[Loss | None, Finding] = {
    PointStatus.NO_POSE: (
        State.NO_POSE,
        "The telemetry has no pose for the time of the points{detail}: check the lag, and that "
        "ATTITUDE and {position} arrive at 5 Hz or more.",
    ),
    PointStatus.NO_TIDE: (
        State.NO_TIDE,
        "There is no tide for the time of the soundings{detail}: empty the Tide to see them, and "
        "rebuild from the recording when the gauge's file is there.",
    ),
    PointStatus.NO_RTK: (
        State.NO_RTK,
        "There is no RTK height{detail}: mend that, or choose another Height source. A recording "
        "keeps these soundings.",
    ),
    PointStatus.WILD: (
        State.NO_VALID_POINTS,
        "The points lie far from the survey: check the points frame, and that they are in metres.",
    ),
    PointStatus.OTHER_DATUM: (
        State.NO_VALID_POINTS,
        "These heights count from another zero than the surface's, as a table's do, or those of "
        "Earth-centred points with no geoid: export and clear it first, or choose another topic.",
    ),
    PointStatus.LOW_CONFIDENCE: (
        State.NO_VALID_POINTS,
        "The echo sounder does not trust its depths: check that it is in the water, or lower "
        "Minimum confidence.",
    ),
    PointStatus.FLAGGED: (
        State.NO_VALID_POINTS,
        "The sonar flags its beams as bad: check its range and its gates.",
    ),
    PointStatus.SURFACE_FULL: (
        State.SURFACE_FULL,
        "The surface holds all the tiles that it may, and none can go to the disk: raise the "
        "Memory limit, or export and clear it.",
    ),
    PointStatus.REJECTED: (State.NO_VALID_POINTS, "Every sounding is rejected: undo a rejection."),
    Skip.EMPTY_MESSAGE: (
        State.EMPTY_MESSAGES,
        "The messages hold no points: check that the sensor is running.",
    ),
    Skip.MALFORMED_MESSAGE: (
        State.BAD_MESSAGES,
        "The messages cannot be read{detail}: check the sensor's driver.",
    ),
}


def explain(loss: Loss | None, detail: str, in_world_frame: bool, position: str) -> Finding:
    if loss is PointStatus.NO_HOME:
        if in_world_frame:
            need, way_round = "a world frame", "choose a topic in the sensor's frame"
        else:
            need, way_round = "the water surface", "use the vehicle's altitude with no water level"
        lack = f"The vehicle has not reported its home, which {need} starts from"
        return State.NO_HOME, f"{lack}: use a two-way MAVLink link, or {way_round}."
    state, advice = _FINDINGS.get(loss, _NO_VALID_POINTS)
    return state, advice.format(detail=f", as {detail}" if detail else "", position=position)


def thinning(left_out: int, used: int, is_recorded: bool) -> str:
    """The warning of a live surface that lacks some of the messages."""
    export = "An export is rebuilt from the recording."
    if not is_recorded:
        export = "Record is off, so exports are thinned too: turn it on."
    return (
        f"This computer could not keep up, so the live surface is thinned: it lacks {left_out:,} "
        f"of {left_out + used:,} messages. {export}"
    )


def last_step(counts: Integers) -> PointStatus | None:
    """The verdict of the points that got farthest: verdicts are in the pipeline's order."""
    for of_heights in (
        PointStatus.NO_TIDE,
        PointStatus.NO_RTK,
    ):  # the last steps, though numbered apart
        if counts[of_heights] and not counts[PointStatus.KEPT]:
            return of_heights
    reached = np.flatnonzero(counts[: PointStatus.LOW_CONFIDENCE])
    for distrust in (
        PointStatus.LOW_CONFIDENCE,
        PointStatus.FLAGGED,
    ):  # filters, though numbered last
        if counts[distrust] and not counts[PointStatus.SPIKE : PointStatus.LOW_CONFIDENCE].any():
            return distrust
    return PointStatus(int(reached[-1])) if len(reached) else None
