"""When a gesture should be reported."""

from handcue_training.datasets.lessons import Mark

# Left to itself the spotter fires in mid-stroke, on too little evidence, and never learns to wait.
_EARLIEST_S, _DUE_S = 0.05, 0.15
# It may wait longer, to see that a stroke is no wind-up. The slower the stroke, the later that shows.
_MAY_WAIT_S = (0.55, 1.2)
# A slow vertical stroke is also how a plus or a cross begins, so it must wait. A flick need not.
_MUST_WAIT = {"swipe_up": 0.6, "swipe_down": 0.75, "swipe_left": 0.15, "swipe_right": 0.15}
_FLICK_S, _SLOW_S = 0.3, 0.8
# These go on for as long as one likes, and are clear after so many seconds.
_OPEN_ENDED = {"shake": 0.9}


def firing_times(mark: Mark, label: str) -> tuple[float, float, float]:
    """In seconds: the earliest that a firing may begin, when it starts to be late, and the latest."""
    length = mark.end - mark.start
    if label in _OPEN_ENDED:
        earliest = mark.start + min(_OPEN_ENDED[label], 0.8 * length)
        return earliest, min(mark.end + _DUE_S, earliest + 0.8), mark.end + _MAY_WAIT_S[0]
    if not mark.exact:
        return mark.start + 0.5 * length, mark.end + _DUE_S, mark.end + _MAY_WAIT_S[0]
    slowness = min(max((length - _FLICK_S) / (_SLOW_S - _FLICK_S), 0), 1)
    earliest = mark.end + _EARLIEST_S + slowness * _MUST_WAIT.get(label, 0)
    latest = mark.end + (1 - slowness) * _MAY_WAIT_S[0] + slowness * _MAY_WAIT_S[1]
    return earliest, earliest + _DUE_S, latest
