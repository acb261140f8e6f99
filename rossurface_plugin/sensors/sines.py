"""Sines and cosines that a kernel can compute for several beams at once, unlike `math.sin`."""

import math

import numpy as np

from ..kernel import fused_kernel

# Taylor's series, from the highest power. Within a quarter turn they are exact to 16 digits.
_OF_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(11)))
_OF_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(11)))


@fused_kernel
def sine_and_cosine(angle_rad: float) -> tuple[float, float]:
    half_turns = np.rint(angle_rad * (1 / math.pi))
    rest_rad = angle_rad - half_turns * math.pi
    sign = 1 - 2 * abs(half_turns - 2 * np.rint(half_turns / 2))
    square, sine, cosine = rest_rad * rest_rad, 0.0, 0.0
    for power in range(len(_OF_SINE)):
        sine, cosine = sine * square + _OF_SINE[power], cosine * square + _OF_COSINE[power]
    return sign * sine * rest_rad, sign * cosine
