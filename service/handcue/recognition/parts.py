"""Which part of the hand each pixel of a depth crop shows. It is for display: no event depends on it."""

import numpy as np

from handcue.hand.crop import Crop
from handcue.hand.regions import REGIONS, Mask
from handcue.recognition.bundle import Bundle
from handcue.recognition.papers.streams import STREAMS

__all__ = ["REGIONS", "hand_parts"]


def hand_parts(bundle: Bundle, crop: Crop) -> Mask | None:
    """(40, 40) indices into `REGIONS`, for either hand. None if the bundle has no segmenter."""
    if bundle.parts is None or bundle.manifest.parts is None:
        return None
    if normalisation := bundle.manifest.parts.normalisation:
        crop = STREAMS[normalisation].compute(crop)
    (logits,) = bundle.parts.run(None, {"crops": np.ascontiguousarray(crop[None])})
    return np.asarray(np.where(crop > 0, logits[0].argmax(0), 0), np.uint8)
