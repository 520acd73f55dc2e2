"""A live RealSense source, read until something happens."""

import multiprocessing
import time
from contextlib import contextmanager

import pytest

from handcue.hand.frame import Frame
from handcue.sources.live import CameraSettings, Status
from handcue.sources.realsense import open_realsense


class Watcher:
    def __init__(self, source):
        self.source, self.items = source, []

    @property
    def times(self):
        return [item.t for item in self.items if isinstance(item, Frame)]

    def until(self, wanted, timeout_s=60):
        deadline = time.monotonic() + timeout_s
        while time.monotonic() < deadline:
            item = self.source.recv(0.5)
            if item:
                self.items.append(item)
            if wanted(item):
                return item
        pytest.fail("the camera never did it")

    def status(self, state, words=""):
        return self.until(lambda s: isinstance(s, Status) and s.state == state and words in s.message)

    def hand(self):
        return self.until(lambda item: isinstance(item, Frame) and item.hands).hands[0]

    def frames(self, count):
        return [self.until(lambda item: isinstance(item, Frame)) for _ in range(count)]


@contextmanager
def watching(**settings):
    source = open_realsense(None, CameraSettings(**settings))
    try:
        yield Watcher(source)
    finally:
        source.stop()
        source.stop()
    assert not multiprocessing.active_children()
    assert source.recv(0) is None
