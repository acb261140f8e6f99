"""A telemetry radio: it delays and loses packets, and never reorders them."""

import math
from collections import deque

import numpy as np

from ..scenario import Scenario


class Radio:
    def __init__(self, scenario: Scenario) -> None:
        self.now_s = 0.0
        self._scenario = scenario
        self._random = np.random.default_rng([scenario.seed, 1])
        self._on_air: deque[tuple[float, bytes]] = deque()

    @property
    def next_s(self) -> float:
        return self._on_air[0][0] if self._on_air else math.inf

    def loses(self) -> bool:
        return self._random.random() * 100 < self._scenario.loss_percent

    def write(self, packet: bytes) -> None:
        """pymavlink sends through this."""
        delay_ms = self._scenario.delay_ms + self._random.exponential(self._scenario.jitter_ms)
        if not self.loses():
            self._on_air.append((self.now_s + delay_ms / 1000, bytes(packet)))

    def arrived(self, now_s: float) -> list[bytes]:
        packets = []
        while self.next_s <= now_s:
            packets.append(self._on_air.popleft()[1])
        return packets
