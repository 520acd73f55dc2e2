"""A webcam: colour only, so its hands have no metric joints or depth crop."""

import threading
import time
from functools import partial

from handcue.errors import HandcueError
from handcue.sources.camera import Camera
from handcue.sources.live import CameraSettings, Profile
from handcue.sources.video import quiet_opencv
from handcue.tracking.picture import Picture

# The one mode that every webcam has at 30 fps, uncompressed, on USB 2.
_DEFAULT_PROFILE = Profile(640, 480, 30)


def open_webcam(index: int, settings: CameraSettings) -> Camera:
    quiet_opencv()  # A missing library is the caller's error, not something to wait for.
    opener = partial(WebcamFeed, index, settings.profile or _DEFAULT_PROFILE)
    return Camera(f"webcam:{index}", opener, settings)


class WebcamFeed:
    """Drivers queue several pictures, so a thread drains them and keeps the newest."""

    def __init__(self, index: int, profile: Profile) -> None:
        self._cv2 = cv2 = quiet_opencv()
        self._capture = cv2.VideoCapture(index)
        if not self._capture.isOpened():
            raise HandcueError(
                f"cannot open webcam {index}: plug it in, close any program that uses it, "
                "allow camera access, or try another number with --source webcam:N"
            )
        mode = {
            cv2.CAP_PROP_FRAME_WIDTH: profile.width,
            cv2.CAP_PROP_FRAME_HEIGHT: profile.height,
            cv2.CAP_PROP_FPS: profile.fps,
        }
        if profile != _DEFAULT_PROFILE:
            self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        for setting, value in mode.items():
            self._capture.set(setting, value)
        self.name = f"webcam:{index}"
        self.description = f"webcam {index} at {Profile(*(round(self._capture.get(key)) for key in mode))}"
        self._newest: Picture | None = None
        self._arrived = threading.Condition()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def read(self, timeout_s: float) -> Picture | None:
        with self._arrived:
            picture, self._newest = self._arrived.wait_for(lambda: self._newest, timeout_s), None
        return picture

    def reset(self) -> None:
        """OpenCV offers nothing stronger than opening the camera again."""

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._capture.release()

    def _drain(self) -> None:
        while not self._closed.is_set():
            bgr = self._capture.read()[1]
            if bgr is None:
                self._closed.wait(0.1)
                continue
            picture = Picture(time.monotonic(), self._cv2.cvtColor(bgr, self._cv2.COLOR_BGR2RGB))
            with self._arrived:
                self._newest = picture
                self._arrived.notify()
