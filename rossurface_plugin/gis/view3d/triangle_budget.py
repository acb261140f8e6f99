"""Finds how many triangles this computer can draw during a survey and stay responsive."""

import math

_SLOW_S, _AIM_S, _QUICK_S = 0.13, 0.09, 0.06  # between two ticks of the GUI
_SAMPLE_S, _SAMPLE_TICKS, _SLOW_SHARE = 2.0, 3, 0.1
_LEAST, _FIRST = 50_000, 100_000
_GROWTH, _FIRST_GROWTH = 1.25, 2.0  # the latter until a frame has been slow
_REST_S = 3.0


class TriangleBudget:
    """The GUI waits for each frame of a 3D view, and without a GPU a frame takes long."""

    def __init__(self) -> None:
        self.triangles, self._growth = math.inf, _FIRST_GROWTH
        self._gaps_s: list[float] = []
        self._ticked_s = self._grew_s = -math.inf

    @property
    def is_spent(self) -> bool:
        """Whether the budget is so low that the views must be redrawn less often instead."""
        return self.triangles < _FIRST

    def note_growth(self, now_s: float) -> None:
        self._grew_s = now_s

    def tick(self, now_s: float, shown: int) -> None:
        """`shown` is the triangles in the view. A surface at rest gets them all again."""
        gap_s, self._ticked_s = now_s - self._ticked_s, now_s
        is_at_rest = now_s - gap_s > self._grew_s + _REST_S
        if is_at_rest or not shown or math.isinf(gap_s):
            # A new view starts low, because reducing from too many takes ten slow seconds.
            self.triangles, self._gaps_s = math.inf if is_at_rest else _FIRST, []
            self._growth = _FIRST_GROWTH
            return
        self._gaps_s.append(gap_s)
        if (total_s := sum(self._gaps_s)) < _SAMPLE_S or len(self._gaps_s) < _SAMPLE_TICKS:
            return
        gaps_s, self._gaps_s = self._gaps_s, []
        slow_s = [each for each in gaps_s if each > _SLOW_S]
        if len(slow_s) > 1 and sum(slow_s) > _SLOW_SHARE * total_s:
            self._growth = _GROWTH
            if shown <= self.triangles:  # or else the last cut has yet to show
                share = _AIM_S * len(slow_s) / sum(slow_s)
                self.triangles = max(int(share * shown), _LEAST)
        elif max(gaps_s) < _QUICK_S:
            self.triangles *= self._growth
