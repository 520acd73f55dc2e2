"""How well masks match the truth."""

import numpy as np
from numpy.typing import NDArray

from handcue.hand.regions import REGIONS, Mask

ERROR_LIMITS = np.linspace(0, 1, 51)


def region_ious(truth: Mask, predicted: Mask) -> NDArray[np.float64]:
    """MLF-LSTM eq. 46 for each region, over all pixels. NaN for one that is neither there nor predicted."""
    count = len(REGIONS)
    pairs = count * truth.astype(np.intp).ravel() + predicted.ravel()
    confusion = np.bincount(pairs, minlength=count**2).reshape(count, count)
    union = confusion.sum(0) + confusion.sum(1) - confusion.diagonal()
    return np.asarray(confusion.diagonal() / np.where(union, union, np.nan))


def mean_iou(truth: Mask, predicted: Mask) -> float:
    return float(np.nanmean(region_ious(truth, predicted)))


def pixel_error_curve(truth: Mask, predicted: Mask) -> NDArray[np.float64]:
    """HSFE 4.3: for each of `ERROR_LIMITS`, the share of crops with at most that share of the hand wrong."""
    hand = truth > 0
    errors = (hand & (truth != predicted)).sum((1, 2)) / np.maximum(hand.sum((1, 2)), 1)
    return np.asarray((errors[hand.any((1, 2)), None] <= ERROR_LIMITS).mean(0))
