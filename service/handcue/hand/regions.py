"""The regions of a hand in a depth crop."""

import numpy as np
from numpy.typing import NDArray

REGIONS = ("background", "palm", "forearm", "thumb", "index", "middle", "ring", "little")
type Mask = NDArray[np.uint8]
"""(..., CROP_PX, CROP_PX) indices into `REGIONS`, pixel for pixel with a crop."""
