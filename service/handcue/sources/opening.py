"""Opens the camera that `--source` names."""

import re

from handcue.sources.camera import Camera
from handcue.sources.live import CameraSettings
from handcue.sources.realsense import open_realsense
from handcue.sources.webcam import open_webcam


def open_camera(source: str, settings: CameraSettings, serial: str | None = None) -> Camera | None:
    """None unless `source` is realsense[:SERIAL] or webcam[:N]. `serial` is for a bare realsense."""
    if named := re.fullmatch(r"realsense(?::(\w+))?", source):
        return open_realsense(named[1] or serial, settings)
    if named := re.fullmatch(r"webcam(?::(\d{1,4}))?", source):
        return open_webcam(int(named[1] or 0), settings)
    return None
