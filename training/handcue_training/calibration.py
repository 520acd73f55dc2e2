"""Making a bundle's confidences mean what they say, on takes that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handcue.recognition.bundle import Bundle
from handcue.recognition.manifest import Calibration
from handcue.recognition.verdict import logit
from handcue_training.datasets.take import Take
from handcue_training.evaluation.clips import classify_clips
from handcue_training.evaluation.report import judged_events, run_streams
from handcue_training.evaluation.streams import scorable

# A prior that pulls towards no change, in nats, so that a handful of takes cannot give absurd values.
_PRIOR = 1.0
_SCALES = np.exp(np.linspace(-1.5, 1.5, 61))
_BIASES = np.linspace(-3, 3, 61)


def calibrate(bundle: Bundle, takes: Sequence[Take]) -> Calibration:
    raw = replace(bundle, manifest=bundle.manifest.model_copy(update={"calibration": Calibration()}))
    slope, bias = platt_scaling(judged_events(run_streams(raw, takes)))
    clips = classify_clips(raw, scorable(takes))
    log_p = np.log([[found.probabilities[label] + 1e-12 for label in raw.labels] for _, found in clips])
    truth = [raw.labels.index(annotation.label) for annotation, _ in clips]
    return Calibration(
        clip_temperature=temperature(log_p, truth) if clips else 1, live_slope=slope, live_bias=bias
    )


def platt_scaling(events: Sequence[tuple[float, bool]]) -> tuple[float, float]:
    """The slope and bias, in log odds, under which these confidences best predict being correct."""
    odds = np.array([logit(confidence) for confidence, _ in events])
    signs = np.array([1 if correct else -1 for _, correct in events])
    slopes, biases = (grid.ravel() for grid in np.meshgrid(_SCALES, _BIASES))
    losses = np.logaddexp(0, -signs * (slopes[:, None] * odds + biases[:, None])).sum(1)
    best = (losses + _PRIOR * (np.log(slopes) ** 2 + biases**2)).argmin()
    return round(float(slopes[best]), 3), round(float(biases[best]), 3)


def temperature(log_p: np.typing.NDArray[np.float64], truth: Sequence[int]) -> float:
    """The divisor of (clips, labels) log probabilities under which the true labels are likeliest."""
    scaled = log_p / _SCALES[:, None, None]
    losses = (np.logaddexp.reduce(scaled, -1) - scaled[:, np.arange(len(truth)), truth]).sum(1)
    return round(float(_SCALES[(losses + _PRIOR * np.log(_SCALES) ** 2).argmin()]), 3)
