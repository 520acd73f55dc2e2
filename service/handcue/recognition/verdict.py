"""Whether a spotted span is a gesture, and which."""

import math
from dataclasses import dataclass

import numpy as np

from handcue.hand.trace import Trace
from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import ask, fingers_of
from handcue.recognition.events import Fingers
from handcue.recognition.spotter import Candidate
from handcue.recognition.windows import LEAD_S, cut_window, even_times

# Log odds by which the ends of the sensitivity scale move the threshold.
_SENSITIVITY_RANGE = 2.0


@dataclass(frozen=True, slots=True)
class Verdict:
    label: int
    fingers: Fingers | None
    confidence: float


def judge(bundle: Bundle, candidate: Candidate, trace: Trace, sensitivity: float) -> Verdict | None:
    """The spotter and the image members decide if there is an event, as they would for a webcam.

    Members that need depth join in afterwards, with too little weight to overturn a clear label.
    """
    manifest, image = bundle.manifest, trace["image"]
    times = even_times(max(candidate.start - LEAD_S, image.t[0]), min(candidate.t, image.t[-1]))
    if times[-1] <= times[0]:
        return None
    window = cut_window(trace, times)
    live = [member for member in manifest.members if member.live_weight]
    confirming = ask(bundle, [member for member in live if member.confirms], window)
    weights = [opinion.member.live_weight for opinion in confirming]
    confirmed = np.average([opinion.labels * opinion.gesture for opinion in confirming], 0, weights)
    share = manifest.thresholds.spotter_share
    scores = candidate.scores**share * confirmed ** (1 - share)
    odds = logit(float(scores.max()))
    if odds < logit(manifest.thresholds.fire) + _SENSITIVITY_RANGE * (1 - 2 * sensitivity):
        return None
    labelling = ask(bundle, [member for member in live if not member.confirms], window)
    votes = sum(weights) * scores / scores.sum() + sum(o.member.live_weight * o.labels for o in labelling)
    label = int(votes.argmax())
    calibrated = manifest.calibration.live_slope * odds + manifest.calibration.live_bias
    return Verdict(label, fingers_of(bundle, confirming + labelling, label), 1 / (1 + math.exp(-calibrated)))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))
