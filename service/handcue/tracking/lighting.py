"""Makes a dim picture usable."""

import numpy as np

from handcue.libraries import library
from handcue.tracking.picture import Rgb

_HIGHLIGHT = 200
# MediaPipe copes unaided down to about a fifth of normal brightness.
_MIN_GAIN, _MAX_GAIN = 2.0, 16.0


def brighten(rgb: Rgb) -> Rgb:
    """The picture itself, unless even its highlights are dark."""
    counts = np.bincount(rgb[::16, ::16].ravel()).cumsum()
    highlight = int(counts.searchsorted(0.98 * counts[-1]))
    gain = _HIGHLIGHT / max(highlight, _HIGHLIGHT / _MAX_GAIN)
    if gain < _MIN_GAIN:
        return rgb
    cv2 = library("cv2")
    # Gain alone loses more hands than it finds: the sensor's noise has to be smoothed first.
    return np.asarray(cv2.convertScaleAbs(cv2.blur(rgb, (3, 3)), alpha=gain))
