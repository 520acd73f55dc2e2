import subprocess
import sys

import pytest

from handcue.errors import HandcueError
from handcue.libraries import library


@pytest.mark.parametrize(
    ("name", "cause", "cure"),
    [
        ("pyrealsense2", "libusb-1.0.so.0: cannot open shared object file", "apt install libusb-1.0-0"),
        ("pyrealsense2", "No module named 'pyrealsense2'", "macOS"),
        ("mediapipe", "libGL.so.1: cannot open shared object file", "apt install libgl1"),
        ("mediapipe", "No module named 'mediapipe'", "--tracker tuned"),
        ("cv2", "libgthread-2.0.so.0: cannot open shared object file", "apt install libglib2.0-0"),
        ("cv2", "two\nlines", "install handcue again"),
    ],
)
def test_a_failed_import_names_its_cure(tmp_path, monkeypatch, name, cause, cure):
    (tmp_path / f"{name}.py").write_text(f"raise ImportError({cause!r})")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, name, raising=False)
    with pytest.raises(HandcueError, match=f"^cannot load {name} .*{cure}.*$"):
        library(name)


def test_the_sources_load_no_camera_library_until_used():
    program = """
import sys, handcue.sources.realsense, handcue.sources.video, handcue.sources.webcam
print(*{"cv2", "mediapipe", "pyrealsense2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
