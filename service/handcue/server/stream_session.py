"""One client's header and frames, recognised. Every method blocks, so the endpoint calls them in a thread."""

import time
from collections.abc import Callable
from dataclasses import replace

from handcue.recognition.recognizer import Recognizer
from handcue.server import metrics
from handcue.server.step import Step, Stepper
from handcue.sources.decoder import Decoder
from handcue.sources.live import CameraSettings
from handcue.sources.messages import FrameMessage, Header, parse
from handcue.tracking.tracker import HandTracker


class StreamSession:
    def __init__(
        self, recognizer: Recognizer, camera: CameraSettings, admit_pictures: Callable[[], object]
    ) -> None:
        """`admit_pictures` raises if there is no room for another hand tracker."""
        self.publish = False
        self._recognizer, self._camera, self._admit_pictures = recognizer, camera, admit_pictures
        self._stepper = Stepper(recognizer)
        self._frames = metrics.FRAMES.labels("stream")
        self._decoder: Decoder | None = None
        self._tracker: HandTracker | None = None

    @property
    def has_skeletons(self) -> bool:
        """Whether its header has come, and promises no pictures."""
        return self._decoder is not None and self._tracker is None

    def feed(self, message: str, pointing: bool) -> Step:
        """A message that is refused changes nothing, and the next may follow."""
        if self._decoder is None:
            self._decoder = self._start(parse(Header, message).completed_by(self._camera.view))
            return Step()
        arrived_at = time.monotonic()
        with (metrics.TRACK if self._tracker else metrics.DECODE).time():
            frame = self._decoder.decode(parse(FrameMessage, message))
        (self._frames if frame else metrics.FRAMES_DROPPED.labels("stream")).inc()
        return self._stepper.take(frame, pointing, arrived_at) if frame else Step()

    def finish(self) -> Step:
        if self._tracker:
            self._tracker.close()
        return self._stepper.finish()

    def check_hands_were_usable(self) -> None:
        if self._decoder:
            self._decoder.finish()

    def _start(self, header: Header) -> Decoder:
        if header.layout == "image":
            self._admit_pictures()
            self._tracker = HandTracker(replace(self._camera, view=header.view))
        self.publish = header.publish
        self._stepper = Stepper(self._recognizer, header.tilt_deg)
        return Decoder(header, self._tracker.update if self._tracker else None, self._camera.zone)
