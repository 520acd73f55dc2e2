import time
from dataclasses import replace

import pytest

from handcue.checks import camera, gpu
from handcue.errors import HandcueError
from handcue.hand.axes import reflect
from handcue.hand.frame import Frame, Hand
from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer
from handcue.sources.live import Status
from handcue.sources.synthetic import performance

[HAND] = next(performance("tap")).hands
FLAT = Hand(HAND.image)


class Scripted:
    def __init__(self, *items):
        self.items = list(items)

    def recv(self, timeout_s):
        return self.items.pop(0) if self.items else time.sleep(timeout_s)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    for name in "START_S", "HAND_S", "WATCH_S":
        monkeypatch.setattr(camera, name, 0.3)
    monkeypatch.setattr(camera, "SWIPE_S", 2)


def view(fps, *hands, has_depth=True):
    """The hands come after five empty frames."""
    frames = (Frame(number / fps, hands * (number >= 5)) for number in range(15))
    return camera.judge_view(camera.watch(Scripted(Status("streaming", ""), *frames)), has_depth)


def test_a_good_view_is_summed_up():
    assert view(30, HAND).startswith("30 fps, a hand in 10 of 10 frames, with depth in 10; 0.")
    assert view(30, FLAT, has_depth=False) == "30 fps, a hand in 10 of 10 frames"


@pytest.mark.parametrize(
    ("fps", "hands", "cure"),
    [
        (6, [HAND], "USB 3"),
        (30, [], "open hand"),
        (30, [FLAT], "farther"),
        (30, [replace(HAND, metric=2 * HAND.metric)], "calibrate"),
    ],
)
def test_a_poor_view_names_its_cure(fps, hands, cure):
    with pytest.raises(HandcueError, match=cure):
        view(fps, *hands)


@pytest.mark.parametrize("before", [[], [Frame(0, (HAND,)), Frame(0.1, (HAND,))]])
def test_a_camera_that_never_starts_or_stalls_gives_its_own_reason(before):
    with pytest.raises(HandcueError, match="busy"):
        camera.watch(Scripted(*before, Status("waiting", "it is busy")))


def in_a_mirror(frame):
    return Frame(frame.t, tuple(Hand(reflect(hand.image), side="left") for hand in frame.hands))


@pytest.mark.parametrize(
    ("frames", "cure"),
    [
        (map(in_a_mirror, performance("swipe_left")), "--mirrored"),
        (performance("swipe_up"), "--turn"),
        ([], "brisk"),
    ],
)
def test_another_gesture_than_the_swipe_names_its_cure(bundle, frames, cure):
    with pytest.raises(HandcueError, match=cure):
        camera.await_swipe(Scripted(*frames), Recognizer(bundle))


def test_the_swipe_passes(bundle):
    finding = camera.await_swipe(Scripted(*performance("swipe_left")), Recognizer(bundle))
    assert finding.startswith("swipe_left by the right hand")


def test_the_gpu_check_fails_a_cpu_on_placement_and_speed_but_not_on_results(monkeypatch):
    monkeypatch.setattr(gpu, "TOUR", ["swipe_left", "grab"])
    monkeypatch.setattr(gpu, "BATCH", 2)
    monkeypatch.setattr(gpu, "CPU_BATCH", 2)
    monkeypatch.setattr(gpu, "MAX_FRAME_MS", 0.01)
    comparison = gpu.Comparison(None, None, "cpu")
    assert "2 of 2" in comparison.labels() and "0.000 px" in comparison.landmarks()
    for check, finding in (
        (comparison.placement, r"landmarks \(.*Conv"),
        (comparison.frame_time, "ms for landmarks"),
        (comparison.batch_rate, "times one CPU core"),
    ):
        with pytest.raises(HandcueError, match=finding):
            check()


def test_the_gpu_check_never_falls_back(handcue):
    report = handcue("doctor", "--gpu")
    if Bundle.load().device == "cuda":
        assert "ok   Placement" in report.stdout and "ok   Labels" in report.stdout
    else:
        assert report.returncode == 1 and report.stdout.startswith("FAIL CUDA: CUDA did not load")
