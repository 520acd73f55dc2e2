import itertools

import numpy as np
import pytest
import torch

from handcue.recognition.events import Gesture
from handcue.sources.labels import Annotation
from handcue_training.batches.streams import EDGE_TICKS, HOLD_TICKS
from handcue_training.calibration import platt_scaling, temperature
from handcue_training.evaluation.scoring import score
from handcue_training.labels import BUILT_IN
from handcue_training.losses import log_one_firing

TRUTH = [Annotation("grab", 2, 3), Annotation("knob", 10, 11), Annotation("menu", 15, 16)]


@pytest.mark.parametrize(
    ("events", "correct", "false", "idle_false"),
    [
        ([], 0, 0, 0),
        ([("grab", 2)], 1, 0, 0),
        ([("grab", 4)], 1, 0, 0),
        ([("grab", 1.99)], 0, 1, 1),
        ([("grab", 4.01)], 0, 1, 1),
        ([("grab", 2.5), ("grab", 3.5)], 1, 1, 0),
        ([("pinch", 2.5), ("grab", 3.5)], 1, 1, 0),
        ([("rotate_cw", 11.9)], 0, 0, 0),
        ([("rotate_cw", 12.1)], 0, 1, 1),
        ([("expand", 15.5)], 0, 1, 1),
    ],
)
def test_events_are_matched_with_the_truth(events, correct, false, idle_false):
    found = [Gesture(1, "right", label, None, 1, 0, 0, t) for label, t in events]
    outcome = score(TRUTH, found, BUILT_IN, (0, 20))
    assert (len(outcome.correct), len(outcome.missed)) == (correct, 1 - correct)
    assert (len(outcome.false), outcome.idle_false, outcome.idle_s) == (false, idle_false, 16)


def test_the_firing_likelihood_is_the_sum_over_every_onset():
    torch.manual_seed(0)
    log_p, onset, length = torch.randn(14, 3).log_softmax(-1), -torch.rand(14), 11
    firing, silence = log_p[:, 0], log_p[:, 1]
    paths = torch.zeros(length - HOLD_TICKS + 1 - EDGE_TICKS)
    for (path, start), tick in itertools.product(
        enumerate(range(EDGE_TICKS, length - HOLD_TICKS + 1)), range(length)
    ):
        held, near = (
            start <= tick < start + HOLD_TICKS,
            start - EDGE_TICKS <= tick < start + HOLD_TICKS + EDGE_TICKS,
        )
        paths[path] += (
            firing[tick] + onset[start] if held else log_p[tick, :2].logsumexp(0) if near else silence[tick]
        )
    actual = log_one_firing(firing[None], silence[None], onset[None], torch.arange(14)[None] < length)
    assert actual.item() == pytest.approx(paths.logsumexp(0).item() / HOLD_TICKS, abs=1e-5)


def test_calibration_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    odds = rng.uniform(-2, 3, 3000)
    correct = rng.random(3000) < 1 / (1 + np.exp(-(2 * odds + 1)))
    assert platt_scaling(list(zip(1 / (1 + np.exp(-odds)), correct, strict=True))) == pytest.approx(
        (2, 1), abs=0.2
    )
    logits = rng.normal(0, 2, (3000, 5))
    assert temperature(3 * logits, (logits + rng.gumbel(size=logits.shape)).argmax(1)) == pytest.approx(
        3, rel=0.1
    )
    assert platt_scaling([]) == (1, 0)
