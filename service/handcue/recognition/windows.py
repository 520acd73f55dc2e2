"""Cutting a span of a trace and resampling it to 32 frames."""

import numpy as np

from handcue.hand.skeleton import Seconds, norm, palm_size
from handcue.hand.trace import Series, Trace
from handcue.recognition.features import WINDOW_FRAMES, Window

LEAD_S = 0.25
"""A live window starts this long before the gesture, to show the pose that it starts from."""
# Depth that is missing for much of a span would misrepresent it, so its members sit that span out.
_MIN_COVER = 0.75
_NEAR_S = 0.12
# In palms, for the joint that has moved most: above a tracker's jitter, below the smallest gesture.
_STILL = 0.2
_STILL_MARGIN_S = 0.2


def cut_window(trace: Trace, times: Seconds) -> Window:
    """A batch of one, with the signals that cover these 32 times."""
    signals = {
        signal: (series.nearest(times) if signal == "depth" else series.at(times))[None]
        for signal, series in trace.items()
        if signal == "image" or _covers(series, times)
    }
    return Window(np.array([times[-1] - times[0]], np.float32), signals, (trace, times[0], times[-1]))


def even_times(start: float, end: float) -> Seconds:
    return np.linspace(start, end, WINDOW_FRAMES)


def moving_span(image: Series) -> tuple[float, float]:
    """A clip's start and end, less the time in which the hand waits before and after."""
    limit = _STILL * np.median(palm_size(image.values))
    left = np.flatnonzero(norm(image.values - image.values[0]).max(-1) > limit)
    arriving = np.flatnonzero(norm(image.values - image.values[-1]).max(-1) > limit)
    first, last = float(image.t[0]), float(image.t[-1])
    if not len(left) or not len(arriving):
        return first, last
    start, end = sorted((image.t[left[0] - 1], image.t[arriving[-1] + 1]))
    return max(first, start - _STILL_MARGIN_S), min(last, end + _STILL_MARGIN_S)


def _covers(series: Series, times: Seconds) -> bool:
    distance = np.abs(Series(series.t, series.t).nearest(times) - times)
    return bool((distance <= max(_NEAR_S, times[1] - times[0])).mean() >= _MIN_COVER)
