"""Whether a spotted span is a gesture, and which."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from handcue.hand.skeleton import Floats
from handcue.hand.trace import Trace
from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import ask, fingers_of, softmax
from handcue.recognition.events import Fingers
from handcue.recognition.spotter import Candidate
from handcue.recognition.windows import LEAD_S, cut_window, even_times

# Log odds by which the ends of the sensitivity scale move the threshold.
_SENSITIVITY_RANGE = 2.0
# No network may rule a label out by itself.
_DOUBT = 0.01
# The spotter's part in the vote on the label. The members see the whole span, and name it better.
_LABEL_SHARE = 0.35


@dataclass(frozen=True, slots=True)
class Verdict:
    label: int
    fingers: Fingers | None
    confidence: float
    probabilities: list[float]
    """Of each label, given that this is a gesture."""


def may_fire(bundle: Bundle, candidate: Candidate, sensitivity: float) -> bool:
    """Whether it would pass if every member were sure of it. Asking them is far more work."""
    share = bundle.manifest.thresholds.spotter_share
    return logit(float(candidate.scores.sum()) ** share) >= _needed(bundle, sensitivity)


def _needed(bundle: Bundle, sensitivity: float) -> float:
    return logit(bundle.manifest.thresholds.fire) + _SENSITIVITY_RANGE * (1 - 2 * sensitivity)


def judge(bundle: Bundle, candidate: Candidate, trace: Trace, sensitivity: float) -> Verdict | None:
    """The spotter and the image members say if there is a gesture, as they would for a webcam.

    Members that need depth join in on which one it is. They can settle a doubt, but cannot silence an
    event, and weigh too little to overturn a clear label.
    """
    manifest, image = bundle.manifest, trace["image"]
    needed = _needed(bundle, sensitivity)
    share, spotted = manifest.thresholds.spotter_share, float(candidate.scores.sum())
    times = even_times(max(candidate.start - LEAD_S, image.t[0]), min(candidate.t, image.t[-1]))
    if times[-1] <= times[0]:
        return None
    window = cut_window(trace, times)
    live = [member for member in manifest.members if member.live_weight]

    confirming = ask(bundle, [member for member in live if member.confirms], window)
    weights = np.array([opinion.member.live_weight for opinion in confirming])
    weights /= weights.sum()
    confirmed = float(np.prod([opinion.gesture for opinion in confirming] ** ((1 - share) * weights)))
    if logit(spotted**share * confirmed) < needed:
        return None

    labelling = ask(bundle, [member for member in live if not member.confirms], window)
    votes = [candidate.scores / spotted, *(opinion.labels for opinion in confirming + labelling)]
    image_weights = [_LABEL_SHARE, *((1 - _LABEL_SHARE) * weights)]
    by_image = _pool(votes[: len(image_weights)], image_weights)
    all_weights = [*image_weights, *(opinion.member.live_weight for opinion in labelling)]
    by_all = _pool(votes, all_weights) if labelling else by_image
    agreed = confirmed * float(max(by_image.max(), by_all.max()))
    if logit(spotted**share * agreed) < needed:
        return None

    label, calibration = int(by_all.argmax()), manifest.calibration
    odds = calibration.live_slope * logit(candidate.latest**share * agreed) + calibration.live_bias
    fingers = fingers_of(bundle, confirming + labelling, label)
    return Verdict(label, fingers, 1 / (1 + math.exp(-odds)), _undoubted(votes, all_weights))


def _pool(votes: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """The weighted geometric mean. A plain product would grow surer with every voter, right or wrong."""
    return softmax(_mean_log(votes, weights))


def _undoubted(votes: Sequence[Floats], weights: Sequence[float]) -> list[float]:
    """As `_pool` and in the same order, less the doubt that it adds to every label."""
    mean = np.exp(_mean_log(votes, weights))
    shares = np.maximum(mean - _DOUBT, 0)
    return list((shares / shares.sum()).tolist())


def _mean_log(votes: Sequence[Floats], weights: Sequence[float]) -> NDArray[np.float64]:
    return np.asarray(np.dot(weights, np.log(np.array(votes, np.float64) + _DOUBT)) / sum(weights))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))
