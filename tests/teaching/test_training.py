from importlib.resources import files

import numpy as np
import pytest
import torch

from handcue.recognition.events import Gesture
from handcue.sources.labels import Annotation
from handcue.teaching import embedding
from handcue.teaching.features import INPUT_SIZE
from handcue_training.datasets.take import Take
from handcue_training.teaching.evaluation import tally
from handcue_training.teaching.fitting import Network


def test_the_service_computes_what_was_trained():
    network = Network()
    with np.load(files("handcue.teaching") / embedding.WEIGHTS) as stored:
        network.load_state_dict({name: torch.from_numpy(value) for name, value in stored.items()})
    inputs = np.random.default_rng(0).standard_normal((20, INPUT_SIZE), np.float32)
    with torch.no_grad():
        points = network.embed(torch.from_numpy(inputs))
        stakes = torch.cat(network.weigh(points[None], torch.ones(1, 20, dtype=torch.bool)))
    assert embedding.embed(inputs) == pytest.approx(points.numpy(), abs=1e-3)
    assert np.stack(embedding.weigh(points.numpy())) == pytest.approx(stakes.numpy(), abs=1e-3)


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
