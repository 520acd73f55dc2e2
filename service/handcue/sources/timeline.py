"""An increasing clock from timestamps that may jump, wrap or repeat."""

import math

_MIN_STEP_S = 0.001


class Timeline:
    """Starts at 0, and follows the stamps wherever they are believable."""

    def __init__(self, max_jump_s: float = math.inf) -> None:
        self._max_jump_s = max_jump_s
        self._stamp_s: float | None = None
        self._t = 0.0

    def advance(self, stamp_s: float, expected_step_s: float) -> float:
        """The time of the next frame. The expected step stands in for a stamp that is not believed."""
        if self._stamp_s is not None:
            step_s = stamp_s - self._stamp_s
            believed = step_s >= _MIN_STEP_S and abs(step_s - expected_step_s) < self._max_jump_s
            self._t += step_s if believed else max(expected_step_s, _MIN_STEP_S)
        self._stamp_s = stamp_s
        return self._t
