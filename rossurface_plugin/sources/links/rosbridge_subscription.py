"""What we ask of rosbridge when we subscribe to a sensor's topic."""

_NO_FRAGMENTS = 2**31 - 1  # or rosbridge drops a large CBOR message without a word
# A throttle of exactly the sensor's own period would hold each message back by a varying time.
_THROTTLE_SHARE = 0.95
# With a queue, a millisecond loses nothing. With 0, some releases of rosbridge send a queued
# message again without end once the subscription is over.
_NO_THROTTLE_MS = 1
# Enough for a burst, and for a link that freezes. Clouds get less, to spare the vehicle's memory.
_QUEUE, _QUEUE_OF_CLOUDS = 500, 100


def sensor_subscription(
    topic: str, short_type: str | None, asks_cbor: bool, limit_hz: float | None
) -> dict[str, object]:
    """With no `limit_hz`, it asks for every message."""
    throttle_ms = _NO_THROTTLE_MS
    queue = _QUEUE_OF_CLOUDS if short_type in ("PointCloud2", None) else _QUEUE
    if limit_hz:  # behind a throttle, a longer queue would stay full and only add delay
        throttle_ms, queue = max(int(_THROTTLE_SHARE * 1000 / limit_hz), throttle_ms), 1
    # This spelling of the type suits ROS 1 and 2 alike. With none, rosbridge looks it up.
    # A multibeam's package has had two names, so that is left to rosbridge too.
    is_named = short_type and short_type != "SonarDetections"
    return {
        **({"type": f"sensor_msgs/{short_type}"} if is_named else {}),
        "op": "subscribe",
        "id": "survey",
        "topic": topic,
        "compression": "cbor" if asks_cbor else "none",
        "throttle_rate": throttle_ms,
        "queue_length": queue,
        "fragment_size": _NO_FRAGMENTS,
    }


def is_held_at(limit_hz: float, arriving_hz: float | None) -> bool:
    """Whether a throttle is thinning its topic, which then arrives a little above the limit."""
    return bool(limit_hz and arriving_hz and arriving_hz > limit_hz * (1 + 1 / _THROTTLE_SHARE) / 2)


class Encoding:
    """Chooses between CBOR and JSON.

    CBOR is broken in some rosbridge releases, and their only sign of it is silence.
    A sensor that starts late looks the same, so CBOR gets one more try once JSON has shown
    how often messages come.
    """

    def __init__(self, prefers_cbor: bool) -> None:
        self.asks_cbor = prefers_cbor
        self._settled = not prefers_cbor
        self._json_messages, self._tried_again = 0, False

    def handle_message(self, is_binary: bool) -> bool:
        """Returns whether CBOR has just been given up."""
        if self._settled or is_binary != self.asks_cbor:
            return False
        self._settled = is_binary or self._tried_again
        self._json_messages += int(not is_binary)
        return self._settled and not is_binary

    def handle_silence(self) -> None:
        if not self._settled:
            self.asks_cbor = not self.asks_cbor

    def wants_cbor_again(self) -> bool:
        wanted = self._json_messages > 1 and not self._settled and not self._tried_again
        if wanted:
            self.asks_cbor = self._tried_again = True
        return wanted
