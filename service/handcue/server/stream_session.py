"""One client's header and frames, recognised. Every method blocks, so the endpoint calls them in a thread."""

from dataclasses import replace

from handcue.recognition.recognizer import Recognizer
from handcue.server.step import Step
from handcue.sources.decoder import Decoder
from handcue.sources.live import CameraSettings
from handcue.sources.messages import FrameMessage, Header, parse
from handcue.tracking.tracker import HandTracker


class StreamSession:
    def __init__(self, recognizer: Recognizer, camera: CameraSettings) -> None:
        self.publish = False
        self._recognizer, self._camera = recognizer, camera
        self._decoder: Decoder | None = None
        self._tracker: HandTracker | None = None

    def feed(self, message: str) -> Step:
        """A message that is refused changes nothing, and the next may follow."""
        if self._decoder is None:
            self._decoder = self._start(parse(Header, message).completed_by(self._camera.view))
            return Step()
        frame = self._decoder.decode(parse(FrameMessage, message))
        return Step.take(self._recognizer, frame) if frame else Step()

    def finish(self) -> Step:
        if self._tracker:
            self._tracker.close()
        return Step(self._recognizer.finish())

    def check_hands_were_usable(self) -> None:
        if self._decoder:
            self._decoder.finish()

    def _start(self, header: Header) -> Decoder:
        if header.layout == "image":
            self._tracker = HandTracker(replace(self._camera, view=header.view))
        self.publish = header.publish
        return Decoder(header, self._tracker.update if self._tracker else None, self._camera.zone)
