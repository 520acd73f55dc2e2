"""The tuned tracker against MediaPipe's own, on clips that it was not tuned to."""

import subprocess
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest

from handcue.hand.frame import Frame
from handcue.hand.skeleton import PALM
from handcue.hand.zone import Zone
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import spot
from handcue.sources.live import CameraSettings
from handcue.tracking import tuned
from handcue.tracking.picture import Depth
from handcue.tracking.tracker import HandTracker

from . import scenes
from .scenes import CONDITIONS, FPS, HELD_OUT, Cutout, entering, first_with, gaps_px, pixels, read_clip, track


@pytest.fixture(scope="module")
def clips(data):
    return {name: read_clip(data, name) for name in (*HELD_OUT, "rotate_cw")}


@pytest.fixture(scope="module")
def crowd(data):
    return scenes.crowd(data)[20:50]


@pytest.fixture(scope="module")
def cutout(clips):
    return Cutout.of(clips["swipe_left"][0])


@pytest.fixture
def searches(monkeypatch):
    """The box of each palm search."""
    boxes, find = [], tuned.find_palms
    monkeypatch.setattr(tuned, "find_palms", lambda *given: boxes.append(given[2]) or find(*given))
    return boxes


def gestures(bundle, tracked):
    events = spot(bundle, (Frame(number / 10, hands) for number, hands in enumerate(tracked)))
    return [(event.label, event.hand) for event in events if isinstance(event, Gesture)]


@pytest.mark.parametrize("condition", ["as recorded", "mirror image", "brightness 0.04", "smeared 25 px"])
def test_it_gives_the_reference_s_hands_and_events(clips, bundle, condition):
    gaps, found = [], []
    for name in clips if condition in ("as recorded", "mirror image") else HELD_OUT:
        shots = [(CONDITIONS[condition](rgb),) for rgb in clips[name]]
        ours, theirs = track(shots, 10), track(shots, 10, tracker="mediapipe")
        for mine, reference in zip(ours, theirs, strict=True):
            assert not reference or [hand.side for hand in mine] == [hand.side for hand in reference]
        assert gestures(bundle, ours) == gestures(bundle, theirs)
        gaps += gaps_px(ours, theirs)
        found += gestures(bundle, ours)
    assert np.mean(gaps) < 2
    assert len(found) >= 2


@pytest.mark.parametrize(("far_m", "count"), [(1.0, 0), (1.5, 1)])
def test_a_distant_hand_counts_by_its_size_as_for_the_reference(data, far_m, count):
    shots = [(rgb,) for rgb in scenes.read_video(data / "video/far_side_to_side.avi")[30:42]]
    ours, theirs = (track(shots, 20, zone=Zone(far_m=far_m), tracker=name) for name in ("tuned", "mediapipe"))
    assert len(ours[-1]) == len(theirs[-1]) == count


@pytest.mark.parametrize("frames", [8, 5])
def test_a_fast_swipe_is_held_throughout(cutout, crowd, frames):
    shots, columns = scenes.swiping(cutout, crowd[: 2 * frames + 6], frames)
    followed = [pixels(hand)[PALM, 0] for (hand,) in track(shots, FPS)]
    assert followed == pytest.approx(columns, abs=15)


@pytest.mark.parametrize("start", [1, 2, 3])
@pytest.mark.parametrize("parts", [1, 2], ids=["webcam", "depth"])
def test_an_entering_hand_is_found_within_three_frames(cutout, crowd, start, parts):
    shots = [shot[:parts] for shot in entering(cutout, crowd[:14], start)]
    found = first_with(1, track(shots, FPS))
    assert start < found < min(first_with(1, track(shots, FPS, tracker="mediapipe")) + 3, len(shots))


def test_a_second_hand_is_found_within_half_a_second(cutout, crowd):
    shots = [cutout.over(shot, (150, 260)) for shot in entering(cutout, crowd[:24], 2)]
    counts = [len(hands) for hands in track(shots, FPS)]
    assert counts[:3] == [1] * 3 and counts[-3:] == [2] * 3 and counts == sorted(counts)


def test_a_hand_that_jumps_is_found_again_in_the_same_picture(cutout, crowd):
    shots = [cutout.over(crowd[0], (column, 260)) for column in (150, 150, 500)]
    assert pixels(track(shots, FPS)[-1][0])[PALM, 0] == pytest.approx(500, abs=10)


def test_people_behind_the_zone_cause_no_search_with_depth(crowd, searches):
    assert not any(track(crowd, FPS))
    assert not searches


def test_without_depth_they_cause_one_in_three_frames(crowd, searches):
    assert not any(track([shot[:1] for shot in crowd], FPS))
    assert 2 < len(searches) <= 2 + len(crowd) / 3


def test_a_still_noisy_picture_is_searched_once_a_second(crowd, searches):
    noises = np.random.default_rng(0).integers(0, 9, (7, *crowd[0][0].shape), np.uint8)
    track([(cv2.add(crowd[0][0], noises[number % 7]),) for number in range(75)], FPS)
    assert len(searches) == 2 + 2


def test_a_hand_too_near_for_depth_is_found(cutout, crowd):
    shots = [crowd[0], cutout.over(crowd[0], (320, 260), distance_mm=0)]
    [], [hand] = track(shots, FPS)
    assert hand.metric is None


def test_a_still_hand_is_found_as_it_comes_into_range(cutout, crowd):
    shots = [cutout.over(crowd[0], (320, 260), distance_mm=mm) for mm in (1700, 1600, 1400)]
    assert [len(hands) for hands in track(shots, FPS)] == [0, 0, 1]


def test_pictures_may_change_size_and_the_clock_may_stand_or_go_back(clips, crowd):
    rgb, depth = clips["grab"][0], crowd[0][1]
    with closing(HandTracker(CameraSettings())) as tracker:
        for size in (1, 1), (900, 2), (3, 700):
            tiny = Depth(np.full(size[::-1], 500, np.uint16), 0.001, depth.lens, depth.lens)
            assert not tracker.update(9, cv2.resize(rgb, size), tiny).hands
        for t, size in (5, (640, 480)), (5, (640, 480)), (1, (640, 480)), (2, (1280, 960)), (3, (320, 240)):
            assert len(tracker.update(t, cv2.resize(rgb, size)).hands) == 1


def test_with_the_networks_stored_it_loads_neither_mediapipe_nor_the_converter():
    HandTracker(CameraSettings())
    program = """
import sys, numpy
from handcue.sources.live import CameraSettings
from handcue.tracking.tracker import HandTracker
HandTracker(CameraSettings()).update(0, numpy.zeros((48, 64, 3), numpy.uint8))
print(*{"mediapipe", "onnx", "tflite"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
