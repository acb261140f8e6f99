"""The kinds of value that several groups have."""

from ..kinds import Choice, Number, Numbers

AUTOMATIC = "automatic"  # what an empty field says, where the engine chooses the value
ANGLE = Number(-360, 360)
HEIGHT = Number(-11_000, 9000, step=0.1)
OFFSET = Numbers(dict.fromkeys(("forward", "right", "down"), Number(-100, 100, step=0.05)))
# Not a Switch, as a Processing parameter must also be able to leave a recording's value alone.
ON_OR_OFF = Choice({"on": "On", "off": "Off"})
