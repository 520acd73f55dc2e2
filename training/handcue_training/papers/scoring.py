"""From probabilities of the 28 classes to the papers' figures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import Floats
from handcue_training.papers.networks.classifiers import CLASSES

type Classes = NDArray[np.int64]
_WEIGHTS = np.linspace(0, 1, 1001)


def decide(probabilities: NDArray[np.floating]) -> Classes:
    """As the service does: the gesture whose two classes sum highest, then the likelier of those."""
    pairs = probabilities.reshape(len(probabilities), -1, 2)
    gestures = pairs.sum(2).argmax(1)
    return np.asarray(2 * gestures + pairs[np.arange(len(pairs)), gestures].argmax(1), np.int64)


def search_weight(first: Floats, second: Floats, truth: Classes) -> float:
    """HSFE eq. 1: the first network's weight, in steps of 0.001. Of equally good ones, the middle one."""
    right = np.array([(decide(weight * first + (1 - weight) * second) == truth).sum() for weight in _WEIGHTS])
    best = _WEIGHTS[right == right.max()]
    return round(float(best[len(best) // 2]), 3)


def clip_scores(truth: Classes, decided: Classes) -> dict[str, Any]:
    """For 14 classes and for 28. A confusion matrix has a row for each true class."""
    fine = np.bincount(CLASSES * truth + decided, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
    coarse = fine.reshape(CLASSES // 2, 2, CLASSES // 2, 2).sum((1, 3))
    return {
        str(len(confusion)): {
            "right": int(confusion.trace()),
            "clips": len(truth),
            "per_class": [
                int(row[i]) / int(row.sum()) if row.any() else None for i, row in enumerate(confusion)
            ],
            "confusion": confusion.tolist(),
        }
        for confusion in (coarse, fine)
    }
