import numpy as np

from handcue.hand.frame import Frame
from handcue.sources.camera_worker import _Worker
from handcue.sources.live import CameraSettings
from handcue.tracking.picture import Picture


class Parent:
    def __init__(self):
        self.items = []

    def send(self, report):
        self.items.append(report.item)

    def recv(self):
        return []


class ScriptedFeed:
    """Each time it is opened it gives the next count of pictures, and then stalls."""

    name = description = "scripted"

    def __init__(self, *counts):
        self.counts, self.calls = list(counts), []

    def open(self):
        self.calls.append("open")
        self.pictures = iter([Picture(0, np.zeros((8, 8, 3), np.uint8))] * self.counts.pop(0))
        return self

    def read(self, timeout_s):
        return next(self.pictures, None)

    def reset(self):
        self.calls.append("reset")

    def close(self):
        self.calls.append("close")


def run(feed, **settings):
    """Until the worker gives up its process."""
    parent = Parent()
    worker = _Worker(parent, CameraSettings(**settings))
    worker.run(feed.open)
    worker.close()
    return parent.items


def test_stalls_escalate_and_a_steady_spell_forgives_them():
    feed = ScriptedFeed(0, 0, 10, 1, 0)
    items = run(feed)
    assert " ".join(feed.calls) == "open close open reset close open close open reset close open close"
    assert sum(isinstance(item, Frame) for item in items) == 11


def test_missing_hand_models_are_the_worker_s_last_words(tmp_path):
    feed = ScriptedFeed(5)
    assert "handcue fetch-models" in run(feed, hand_models=tmp_path)[-1].message
    assert feed.calls == ["open", "close"]
