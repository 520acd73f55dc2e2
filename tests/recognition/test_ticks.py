"""The service works a tick at a time and training on whole takes. The spotter must see the same in both."""

from dataclasses import replace

import numpy as np
import pytest

from handcue.hand.frame import Frame
from handcue.hand.trace import trace_of
from handcue.recognition.features import TICK_HZ, tick_features
from handcue.recognition.recognizer import spot
from handcue.sources.recording import read_recording


class Overheard:
    def __init__(self, session):
        self.session, self.features = session, []

    def __getattr__(self, name):
        return getattr(self.session, name)

    def run(self, outputs, inputs):
        self.features.append(inputs["features"][0])
        return self.session.run(outputs, inputs)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("every", [1, 3])
def test_live_features_are_training_s(bundle, two_swipes, side, every):
    bridged, lost = range(20, 25), range(50, 68)
    frames = [
        Frame(1.13 * frame.t, () if n in bridged or n in lost else (replace(frame.hands[0], side=side),))
        for n, frame in enumerate(read_recording(two_swipes))
    ][::every]
    spotter = Overheard(bundle.spotter)
    assert {event.track for event in spot(replace(bundle, spotter=spotter), frames)} == {1}

    ticks = np.arange(len(spotter.features))
    series = trace_of([(frame.t, hand) for frame in frames for hand in frame.hands], side)["image"]
    image, seen = series.causal(ticks / TICK_HZ)
    assert not seen[: int(series.t[-1] * TICK_HZ)].all()
    np.testing.assert_allclose(spotter.features, tick_features(image, seen, ticks, ticks), atol=1e-4)
