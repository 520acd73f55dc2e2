from importlib.resources import files

import numpy as np
import pytest
import torch

from handcue.recognition.events import Gesture
from handcue.sources.labels import Annotation
from handcue.teaching import embedding
from handcue.teaching.features import INPUT_SIZE
from handcue_training.datasets.take import Take, take_of
from handcue_training.teaching.evaluation import tally
from handcue_training.teaching.fitting import Network
from handcue_training.teaching.ordinary import ordinary_ticks

from .acting import POINTING, begin, circle, film


def test_the_service_computes_what_was_trained():
    network = Network()
    with np.load(files("handcue.teaching") / embedding.WEIGHTS) as stored:
        network.load_state_dict({name: torch.from_numpy(stored[name]) for name in network.state_dict()})
    inputs = np.random.default_rng(0).standard_normal((20, INPUT_SIZE), np.float32)
    with torch.no_grad():
        points = network.embed(torch.from_numpy(inputs))
        stakes = torch.cat(network.weigh(points[None], torch.ones(1, 20, dtype=torch.bool)))
    assert embedding.embed(inputs) == pytest.approx(points.numpy(), abs=1e-3)
    assert np.stack(embedding.weigh(points.numpy())) == pytest.approx(stakes.numpy(), abs=1e-3)


def test_ordinary_motion_leaves_out_other_gestures_and_scored_takes():
    frames = film(circle(begin(POINTING)))

    def count(label, *names):
        takes = [take_of(name, "recording", frames, [Annotation(label, 0.8, 1.8)]) for name in names]
        others = [take_of("shrec21/stream_070", "recording", frames, [])]
        return len(ordinary_ticks(takes + others, np.random.default_rng(0)))

    whole = count("tap", "shrec21/stream_001")
    assert count("circle", "shrec21/stream_001") == pytest.approx(whole - 24, abs=1)
    assert count("tap", "shrec21/stream_001", "shrec21/stream_090", "nvgesture/person_20/tap_1") == whole


def test_a_built_in_event_during_a_taught_gesture_is_false():
    truths = Annotation("circle", 1, 2), Annotation("tap", 10, 11)
    take = Take("take", "recording", np.array([0.0, 20.0]), {}, "right", truths)
    found = [("shake", 1.5), ("circle", 2.2), ("circle", 2.9), ("shake", 6), ("tap", 11), ("circle", 15)]
    events = [Gesture(1, "right", label, None, 1, t, t, t) for label, t in found]
    counts = tally(take, events, ["circle"], ["tap", "shake"])
    assert (counts["correct"], counts["false"], counts["false_built_in"], counts["built_in_found"]) == (
        1,
        3,
        1,
        1,
    )
