"""The work that handcue does for each picture, and MediaPipe's alone, as steps to time."""

from contextlib import closing, contextmanager

from tests.benchmarks.measuring import Result, cpu_ms
from tests.tracking.scenes import FPS

from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer
from handcue.server.hub import Hub
from handcue.server.step import Stepper
from handcue.sources.live import CameraSettings
from handcue.tracking.reference import Landmarker
from handcue.tracking.tracker import HandTracker


@contextmanager
def pipeline():
    """Tracking, depth, recognition, and every message made into JSON. A step returns the hands."""
    stepper, hub = Stepper(Recognizer(Bundle.load(device="cpu"))), Hub()
    with (
        closing(HandTracker(CameraSettings())) as tracker,
        hub.listen(lambda message: message.model_dump_json(), ["hand"]),
    ):

        def step(number, shot):
            frame = tracker.update(number / FPS, *shot)
            hub.publish("camera", stepper.take(frame, hub.wants_hands))
            return frame.hands

        yield step


def against_mediapipe(name, shots, at_most):
    """The baseline is `HandLandmarker(num_hands=2)` in video mode, on the same colour pictures."""
    with pipeline() as step, closing(Landmarker(None)) as landmarker:
        seen = []
        ours, theirs = cpu_ms(
            [lambda *given: seen.append(bool(step(*given))), lambda _, shot: landmarker.detect(shot[0])],
            shots,
        )
    note = f"{ours:.2f} ms against {theirs:.1f}; a hand in {sum(seen)} of {len(seen)} frames"
    return Result(name, ours / theirs, "x", at_most, note=note)
