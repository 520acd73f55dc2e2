"""The camera libraries. They are slow to import and need system packages, so they load on first use."""

import importlib
from types import ModuleType
from typing import Literal

from handcue.errors import HandcueError

Library = Literal["cv2", "mediapipe", "pyrealsense2"]

# The first whose key is in the error message applies.
_CURES = {
    "libusb": "install libusb (Debian, Ubuntu: sudo apt install libusb-1.0-0)",
    "libGL": "install OpenGL and GLib (Debian, Ubuntu: sudo apt install libgl1 libglib2.0-0)",
    "libg": "install GLib (Debian, Ubuntu: sudo apt install libglib2.0-0)",
    "pyrealsense2": "run `pip install pyrealsense2`; macOS and Arm have no build of it: use --source webcam",
    "No module named 'mediapipe'": "use --tracker tuned; only that one is installed on Linux on Arm",
    "cv2": "run `pip install --force-reinstall opencv-contrib-python`",
    "": "install handcue again, in a new virtual environment",
}


def library(name: Library) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        cause = " ".join(str(error).split())
        cure = next(cure for key, cure in _CURES.items() if key in cause)
        raise HandcueError(f"cannot load {name} ({cause}): {cure}") from error
