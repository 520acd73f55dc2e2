import time

import numpy as np
import pytest

from handcue.errors import InputError
from handcue.sources.live import CameraSettings
from handcue.sources.realsense import read_playback

from ..rig.software_camera import FPS, record


def play(path):
    return list(read_playback(path, CameraSettings()))


def shots_of(swipe, count=None):
    pairs = zip(swipe[0][:count], swipe[1][:count], strict=True)
    return [(500 + number / FPS, colour, depth) for number, (colour, depth) in enumerate(pairs)]


def test_a_real_d435_file_plays(data):
    assert [frame.t for frame in play(data / "rgbd/d435_one_frame.bag")] == [0]


def test_a_slow_reader_gets_every_frame_lifted(swipe, tmp_path):
    frames = []
    for frame in read_playback(record(tmp_path / "swipe.db3", shots_of(swipe)), CameraSettings()):
        frames.append(frame)
        time.sleep(2 / FPS)
    assert [frame.t for frame in frames] == pytest.approx(np.arange(len(swipe[0])) / FPS, abs=1e-4)
    lifted = np.stack([frame.hands[0].metric for frame in frames])
    assert np.median(np.linalg.norm(lifted - swipe[2], axis=-1)) < 0.01
    assert all(frame.hands[0].crop is not None for frame in frames)


def test_depth_of_another_moment_is_not_used(swipe, tmp_path):
    shots = shots_of(swipe, 8)
    shots[4] = (*shots[4][:2], None)
    frames = play(record(tmp_path / "gap.db3", shots))
    assert [frame.hands[0].metric is None for frame in frames] == [number == 4 for number in range(8)]


def test_without_depth_bgr_gives_the_same_hands_as_rgb(swipe, tmp_path):
    shots = shots_of(swipe, 3)
    swapped = [(t, colour[..., ::-1].copy(), depth) for t, colour, depth in shots]
    plain = play(record(tmp_path / "rgb.db3", shots, streams=["colour"]))
    frames = play(record(tmp_path / "bgr.db3", swapped, "bgr8", streams=["colour"]))
    for frame, expected in zip(frames, plain, strict=True):
        assert frame.hands[0].metric is None
        assert np.array_equal(frame.hands[0].image, expected.hands[0].image)


def test_a_db3_plays_under_any_name(swipe, tmp_path):
    assert len(play(record(tmp_path / "a.db3", shots_of(swipe, 2)).rename(tmp_path / "upload"))) == 2


def test_depth_alone_is_refused(swipe, tmp_path):
    with pytest.raises(InputError, match="no colour stream"):
        play(record(tmp_path / "depth.db3", shots_of(swipe, 3), streams=["depth"]))


@pytest.mark.parametrize(
    ("name", "content"), [("a.bag", b""), ("a.bag", b"#ROSBAG V2.0\n123"), ("a.db3", b"SQLite format 3\0abc")]
)
def test_a_damaged_file_is_one_line(tmp_path, capfd, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"^the RealSense recording cannot be played .*again$"):
        play(tmp_path / name)
    assert capfd.readouterr().err == ""
