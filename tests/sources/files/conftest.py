import numpy as np
import pytest

from handcue.errors import InputError
from handcue.hand.axes import DHG_SHEAR, View
from handcue.sources.files import ReadOptions, read_frames
from handcue.sources.live import CameraSettings


@pytest.fixture(scope="session")
def swipe():
    """(12, 21, 3) in RealSense axes: a flat hand, fingers up, moving to its owner's right."""
    fingers = [
        (across * (1 + joint / 8), -0.075 - 0.025 * joint, -0.004 * joint)
        for across in (0.04, 0.02, 0.0, -0.018, -0.035)
        for joint in range(4)
    ]
    path = np.linspace((0.11, 0.08, 0.5), (-0.11, 0.08, 0.5), 12)
    joints = (np.array([(0, 0, 0), *fingers]) + path[:, None]).round(4)
    joints.flags.writeable = False
    return joints


@pytest.fixture(scope="session")
def dhg_swipe(swipe):
    """The same motion as DHG stores it: (12, 22, 3), mirrored, y up and sheared."""
    joints = np.insert(swipe, 1, (swipe[:, 0] + swipe[:, 9]) / 2, axis=1) * (-1, -1, 1)
    joints[..., :2] += joints[..., 2:] * DHG_SHEAR
    return joints


@pytest.fixture(scope="session")
def landmarks(swipe):
    """The same motion as MediaPipe sees it in a 640x480 picture with a focal length of 512 pixels."""
    depth = swipe[..., 2:]
    return np.concatenate(
        [swipe[..., :2] / depth * 512 / (640, 480) + 0.5, (depth / depth[:, :1] - 1) * 0.8], -1
    )


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads text or bytes as an upload: from a file whose own name says nothing."""
    folder = tmp_path_factory.mktemp("uploads")

    def read(content, name=None, mirrored=False, **options):
        options.setdefault("camera", CameraSettings(view=View(mirrored)))
        path = folder / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            return list(read_frames(path, ReadOptions(**options), name))
        except InputError as error:
            assert len(str(error).splitlines()) == 1
            raise

    return read


@pytest.fixture(scope="session")
def assert_is_swipe(swipe):
    def check(frames, step_s=1 / 30):
        metric = np.array([frame.hands[0].metric for frame in frames])
        np.testing.assert_allclose(np.delete(metric, 1, 1), swipe * (-1, -1, 1), atol=1e-4)
        np.testing.assert_allclose(np.diff([frame.t for frame in frames]), step_s, atol=1e-4)

    return check
