"""Whether to ask rosbridge for CBOR or for JSON."""


class Encoding:
    """CBOR is broken in some rosbridge releases, and their only sign of it is silence.

    A sensor that starts late looks the same, so CBOR gets one more try once JSON has shown
    how often messages come.
    """

    def __init__(self, prefers_cbor: bool) -> None:
        self.asks_cbor = prefers_cbor
        self._settled = not prefers_cbor
        self._json_messages, self._tried_again = 0, False

    def heard(self, is_binary: bool) -> bool:
        """Returns whether CBOR has just been given up."""
        if self._settled or is_binary != self.asks_cbor:
            return False
        self._settled = is_binary or self._tried_again
        self._json_messages += not is_binary
        return self._settled and not is_binary

    def stayed_silent(self) -> None:
        if not self._settled:
            self.asks_cbor = not self.asks_cbor

    def wants_cbor_again(self) -> bool:
        wanted = self._json_messages > 1 and not self._settled and not self._tried_again
        if wanted:
            self.asks_cbor = self._tried_again = True
        return wanted
