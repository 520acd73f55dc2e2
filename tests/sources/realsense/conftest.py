import pytest

pytest.importorskip("pyrealsense2", reason="the RealSense SDK has no build for this platform")

from ..rig import scenes
from ..rig.software_camera import Rig


@pytest.fixture(scope="session")
def swipe(data):
    return scenes.with_depth(data / "video/swipe_left.gif")


@pytest.fixture
def rig(tmp_path, swipe, monkeypatch):
    """An unplugged camera, for this test's child processes, that shows the start of the swipe."""
    rig = Rig(tmp_path)
    rig.show(*swipe[:2], scenes.GIF_FPS)
    for name, value in rig.env.items():
        monkeypatch.setenv(name, value)
    return rig
