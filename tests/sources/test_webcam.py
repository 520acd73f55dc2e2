import queue
from contextlib import closing

import cv2
import numpy as np

from handcue.sources.live import CameraSettings, Profile
from handcue.sources.webcam import WebcamFeed, open_webcam


class FakeCapture:
    """A driver with a queue. Each item is done once the next is asked for."""

    def __init__(self):
        self.pictures, self.settings, self.released, self._taken = queue.Queue(), {}, False, False
        self.set, self.get = self.settings.__setitem__, self.settings.get

    def isOpened(self):
        return True

    def read(self):
        if self._taken:
            self.pictures.task_done()
        try:
            picture = self.pictures.get(timeout=0.05)
        except queue.Empty:
            picture = None
        self._taken = picture is not None
        return self._taken, picture

    def release(self):
        self.released = True


def test_only_the_newest_picture_is_read_and_only_once(monkeypatch):
    capture = FakeCapture()
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: capture)
    with closing(WebcamFeed(0, Profile(1280, 720, 30))) as feed:
        assert feed.description == "webcam 0 at 1280x720@30"
        for blue in (1, 2, 3):
            capture.pictures.put(np.full((2, 2, 3), (blue, 0, 0), np.uint8))
        capture.pictures.join()
        assert feed.read(1).rgb[0, 0].tolist() == [0, 0, 3]
        assert feed.read(0.01) is None
    assert capture.released


def test_an_absent_webcam_is_awaited_quietly(capfd):
    source = open_webcam(97, CameraSettings())
    try:
        status = source.recv(60)
        assert status.state == "waiting" and "cannot open webcam 97" in status.message
        assert source.recv(0.8) is None
    finally:
        source.stop()
    assert capfd.readouterr().err == ""
