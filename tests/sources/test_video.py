import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from handcue.errors import InputError, LimitError
from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import Recognizer
from handcue.sources import video
from handcue.sources.files import read_frames
from handcue.sources.live import CameraSettings
from handcue.sources.video import quiet_opencv, read_video

MIRROR_IMAGES = {
    "grab": "grab",
    "rotate_cw": "rotate_ccw",
    "swipe_left": "swipe_right",
    "swipe_up": "swipe_up",
}


def spot(bundle, frames):
    recognizer = Recognizer(bundle)
    events = [event for frame in frames for event in recognizer.update(frame)] + recognizer.finish()
    return [(event.label, event.hand) for event in events if isinstance(event, Gesture)]


@pytest.mark.parametrize("label", MIRROR_IMAGES)
@pytest.mark.parametrize("side", ["right", "left"])
def test_each_clip_gives_its_one_event(data, bundle, label, side):
    # The clips are mirrored. Read as a camera's view, they are flipped, and show a left hand.
    settings = CameraSettings(view=View(mirrored=side == "right"))
    frames = list(read_video(data / f"video/{label}.gif", settings))
    assert all([hand.side for hand in frame.hands] == [side] for frame in frames)
    assert spot(bundle, frames) == [(label if side == "right" else MIRROR_IMAGES[label], side)]


def test_a_distant_person_talking_gives_no_event(data, bundle):
    assert spot(bundle, read_video(data / "video/far_no_gesture.avi", CameraSettings())) == []


def test_a_longer_zone_takes_in_a_distant_person(data):
    def share_with_hands(zone):
        frames = read_video(data / "video/far_no_gesture.avi", CameraSettings(zone=zone))
        return np.mean([bool(frame.hands) for frame in frames])

    assert share_with_hands(Zone()) < 0.2 < 0.8 < share_with_hands(Zone(far_m=4))


def test_a_gif_keeps_each_picture_s_own_duration(tmp_path):
    animation = cv2.Animation()
    animation.frames = [np.full((32, 32, 3), 60 * number, np.uint8) for number in range(4)]
    animation.durations = [40, 500, 100, 100]
    assert cv2.imwriteanimation(str(tmp_path / "uneven.gif"), animation)
    times = [frame.t for frame in read_video(tmp_path / "uneven.gif", CameraSettings())]
    assert times == pytest.approx([0, 0.04, 0.54, 0.64])


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.mp4", None), ("a.mp4", b""), ("a.mp4", b"\0\0\0\x18ftypmp42"), ("a.gif", b"GIF89a")],
)
def test_a_bad_file_is_one_line(tmp_path, capfd, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"check the path|no pictures|cut short"):
        list(read_video(tmp_path / name, CameraSettings()))
    assert capfd.readouterr().err == ""


def write_video(path, codec):
    # FFmpeg takes its log level once, from whatever uses it first.
    writer = quiet_opencv().VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, (64, 64))
    for picture in np.random.default_rng(0).integers(256, size=(20, 64, 64, 3), dtype=np.uint8):
        writer.write(picture)
    writer.release()
    return path.read_bytes()


CODECS = {
    "avi": "mp4v",
    "mkv": "mp4v",
    "mp4": "mp4v",
    "flv": "FLV1",
    "wmv": "WMV2",
    "mpg": "PIM1",
    "ts": "mp4v",
}


@pytest.mark.parametrize("kind", [*CODECS, "gif"])
def test_a_video_that_is_cut_short_is_refused_before_it_is_played(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    if kind == "gif":
        first, *rest = map(
            Image.fromarray, np.random.default_rng(0).integers(256, size=(20, 64, 64), dtype="u1")
        )
        first.save(path, append_images=rest, duration=40)
    whole = path.read_bytes() if kind == "gif" else write_video(path, CODECS[kind])
    path.write_bytes(whole + b"data that a phone appends")
    assert len(list(video._pictures(path))) == 20
    for share in 0.31, 0.52, 0.93:
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match="cut short"):
            next(read_video(path, CameraSettings()))


def test_a_still_picture_is_refused(tmp_path):
    Image.new("L", (32, 32)).save(tmp_path / "still.gif")
    with pytest.raises(InputError, match="only one frame"):
        list(read_frames(tmp_path / "still.gif"))


def test_too_many_frames_are_refused_before_any_is_tracked(tmp_path, monkeypatch):
    write_video(tmp_path / "a.mp4", "mp4v")
    monkeypatch.setattr(video, "MAX_FRAMES", 19)
    with pytest.raises(LimitError, match="19 frames"):
        next(read_video(tmp_path / "a.mp4", CameraSettings()))


def test_a_huge_picture_is_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "wide.gif"), np.zeros((2, 5000, 3), np.uint8))
    with pytest.raises(LimitError, match="scale it down"):
        list(read_video(tmp_path / "wide.gif", CameraSettings()))


def test_a_program_prints_no_noise_even_if_it_stops_reading_halfway(data):
    program = f"""
from pathlib import Path
from handcue.sources.video import CameraSettings, read_video
frames = read_video(Path({str(data / "video/grab.gif")!r}), CameraSettings())
assert next(frames).hands
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
