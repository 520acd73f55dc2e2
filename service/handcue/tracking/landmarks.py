"""MediaPipe's hand landmarker."""

import io
import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from handcue.hand.frame import Side
from handcue.libraries import library
from handcue.tracking.picture import Reals, Rgb
from handcue.tracking.weights import read_models

MAX_HANDS = 2
# MediaPipe's default. At 0.3 it finds few more blurred hands, and invents second ones.
_MIN_CONFIDENCE = 0.5
_stderr_lock = threading.Lock()


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    landmarks: Reals
    """(21, 3), normalised as MediaPipe returns them."""
    side: Side


class Landmarker:
    """Follows hands from one picture to the next."""

    def __init__(self, hand_models: Path | None) -> None:
        self._mp = library("mediapipe")
        task = io.BytesIO()
        with zipfile.ZipFile(task, "w") as archive:
            for name, model in read_models(hand_models).items():
                archive.writestr(name, model)
        self._task = task.getvalue()
        self._count = 0
        self._flipped, self._expects_a_hand = False, True
        blank = np.zeros((32, 32, 3), np.uint8)
        with _native_logs_hidden():
            # MediaPipe logs as it starts, and once more at the process's first hand. With no
            # threshold, a blank picture counts as that hand.
            with self._create(min_confidence=0) as credulous:
                self._detect(credulous, blank)
            self._landmarker = self._create(_MIN_CONFIDENCE)
            self._detect(self._landmarker, blank)

    def find(self, rgb: Rgb) -> list[Sighting]:
        """The hands in an upright picture, seen as in a mirror.

        The palm search often misses a hand that it finds in the flipped picture. So while there is none,
        the two take turns, and both are tried on the first picture and at the moment a hand is lost.
        """
        for _ in range(2 if self._expects_a_hand else 1):
            if sightings := self._look(rgb):
                break
            self._flipped = not self._flipped
        self._expects_a_hand = bool(sightings)
        return sightings

    def close(self) -> None:
        self._landmarker.close()

    def _look(self, rgb: Rgb) -> list[Sighting]:
        result = self._detect(self._landmarker, library("cv2").flip(rgb, 1) if self._flipped else rgb)
        return [
            Sighting(
                np.array([(1 - point.x if self._flipped else point.x, point.y, point.z) for point in points]),
                # MediaPipe names the true hand in a picture that is not mirrored.
                "right" if (side.category_name == "Right") == self._flipped else "left",
            )
            for points, (side, *_) in zip(result.hand_landmarks, result.handedness, strict=True)
        ]

    def _create(self, min_confidence: float) -> Any:
        vision = self._mp.tasks.vision
        options = vision.HandLandmarkerOptions(
            self._mp.tasks.BaseOptions(model_asset_buffer=self._task),
            vision.RunningMode.VIDEO,
            num_hands=MAX_HANDS,
            min_hand_detection_confidence=min_confidence,
            min_hand_presence_confidence=min_confidence,
        )
        return vision.HandLandmarker.create_from_options(options)

    def _detect(self, landmarker: Any, rgb: Rgb) -> Any:
        # MediaPipe does not smooth hands, and wants only that its timestamps increase.
        self._count += 1
        image = self._mp.Image(self._mp.ImageFormat.SRGB, np.ascontiguousarray(rgb))
        return landmarker.detect_for_video(image, self._count)


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """MediaPipe writes straight to the process's standard error, and has no setting to stop it."""
    with _stderr_lock, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
