"""Whether a spotted span is a gesture, and which."""

import math
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True, slots=True)
class Verdict:
    label: int
    fingers: Fingers | None
    confidence: float


def judge(bundle: Bundle, candidate: Candidate, trace: Trace, sensitivity: float) -> Verdict | None:
    """The spotter and the image members say if there is a gesture, as they would for a webcam.

    Members that need depth join in on which one it is. They can settle a doubt, but cannot silence an
    event, and weigh too little to overturn a clear label.
    """
    manifest, image = bundle.manifest, trace["image"]
    times = even_times(max(candidate.start - LEAD_S, image.t[0]), min(candidate.t, image.t[-1]))
    if times[-1] <= times[0]:
        return None
    window = cut_window(trace, times)
    live = [member for member in manifest.members if member.live_weight]
    confirming = ask(bundle, [member for member in live if member.confirms], window)
    labelling = ask(bundle, [member for member in live if not member.confirms], window)
    share = manifest.thresholds.spotter_share
    weights = np.array([opinion.member.live_weight for opinion in confirming])
    weights *= (1 - share) / weights.sum()
    confirmed = math.prod(o.gesture**weight for o, weight in zip(confirming, weights, strict=True))
    by_image = share * _evidence(candidate.scores / candidate.scores.sum())
    by_image += weights @ [_evidence(opinion.labels) for opinion in confirming]
    by_all = by_image + sum(opinion.member.live_weight * _evidence(opinion.labels) for opinion in labelling)
    label = int(by_all.argmax())
    agreement = max(softmax(by_image).max(), softmax(by_all).max())

    def odds(spotted: float) -> float:
        return logit(spotted**share * confirmed * agreement)

    if odds(candidate.scores.sum()) < logit(manifest.thresholds.fire) + _SENSITIVITY_RANGE * (
        1 - 2 * sensitivity
    ):
        return None
    calibrated = manifest.calibration.live_slope * odds(candidate.latest) + manifest.calibration.live_bias
    return Verdict(label, fingers_of(bundle, confirming + labelling, label), 1 / (1 + math.exp(-calibrated)))


def _evidence(probabilities: Floats) -> np.typing.NDArray[np.float64]:
    return np.log(probabilities + _DOUBT, dtype=np.float64)


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))
