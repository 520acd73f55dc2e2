"""MediaPipe's own hand landmarker, which the tuned tracker is tested against."""

import io
import math
import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from handcue.hand.frame import Hand
from handcue.libraries import library
from handcue.sources.live import CameraSettings
from handcue.tracking.masking import mask_outside
from handcue.tracking.picture import Depth, Rgb
from handcue.tracking.sighting import MAX_HANDS, MIN_PRESENCE, Judge, Sighting, side_of
from handcue.tracking.weights import read_models

_MASK_FOR_S = 3.0
"""Masking costs time and can clip an entering hand, so it lasts only this long after a bystander's hand."""
_stderr_lock = threading.Lock()


class Reference:
    def __init__(self, settings: CameraSettings) -> None:
        self._view, self._zone = settings.view, settings.zone
        self._landmarker = Landmarker(settings.hand_models)
        self._counted: list[Sighting] = []
        self._mask_until = -math.inf

    def find(self, t: float, upright: Rgb, depth: Depth | None, judge: Judge) -> list[Hand]:
        if t < self._mask_until:
            spared = [sighting.landmarks for sighting in self._counted]
            upright = mask_outside(self._zone, upright, depth, self._view, spared)
        hands, self._counted = [], []
        for sighting in self._landmarker.find(upright):
            if hand := judge(sighting):
                hands.append(hand)
                self._counted.append(sighting)
            else:
                self._mask_until = t + _MASK_FOR_S
        return hands

    def close(self) -> None:
        self._landmarker.close()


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
                self.detect(blank, credulous)
            self._landmarker = self._create(MIN_PRESENCE)
            self.detect(blank)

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
        result = self.detect(library("cv2").flip(rgb, 1) if self._flipped else rgb)
        return [
            Sighting(
                np.array([(1 - point.x if self._flipped else point.x, point.y, point.z) for point in points]),
                side_of(side.category_name == "Right", self._flipped),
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

    def detect(self, rgb: Rgb, landmarker: Any = None) -> Any:
        """MediaPipe's own answer, with nothing added."""
        # MediaPipe does not smooth hands, and wants only that its timestamps increase.
        self._count += 1
        image = self._mp.Image(self._mp.ImageFormat.SRGB, np.ascontiguousarray(rgb))
        return (landmarker or self._landmarker).detect_for_video(image, self._count)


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
