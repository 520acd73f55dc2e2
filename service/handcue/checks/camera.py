"""Checks a live camera, with the help of a person in front of it."""

import time
from collections.abc import Iterator

import numpy as np

from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.hand.skeleton import PALM, palm_size
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import Recognizer
from handcue.sources.live import LiveSource, Status

# The longest waits: for a picture, for a hand, with the hand, and for the swipe. Under a minute in all.
START_S, HAND_S, WATCH_S, SWIPE_S = 20.0, 15.0, 4.0, 10.0
# Below this a quick swipe is only two or three frames.
MIN_FPS = 10
PALM_RANGE_CM = (5, 13)
"""From wrist to knuckles, child to adult. Outside it, depth has the wrong unit or is not the hand's."""


def watch(source: LiveSource) -> list[Frame]:
    """The frames from the first that shows a hand; if none does, all of them."""
    frames: list[Frame] = []
    problem = "the camera gives no frames: plug it in again"
    deadline, seen = time.monotonic() + START_S, False
    while (left_s := deadline - time.monotonic()) > 0:
        item = source.recv(left_s)
        if isinstance(item, Status) and item.state != "streaming":
            if frames:
                raise HandcueError(item.message)
            problem = item.message
        elif isinstance(item, Frame):
            if item.hands and not seen:
                deadline, seen, frames = time.monotonic() + WATCH_S, True, []
            elif not frames:
                deadline = time.monotonic() + HAND_S
            frames.append(item)
    if len(frames) < 2:
        raise HandcueError(problem)
    return frames


def judge_view(frames: list[Frame], has_depth: bool) -> str:
    fps = (len(frames) - 1) / (frames[-1].t - frames[0].t)
    seen = [frame.hands for frame in frames if frame.hands]
    lifted = [
        joints for hands in seen for joints in [hand.metric for hand in hands if hand.metric is not None][:1]
    ]
    finding = f"{fps:.0f} fps, a hand in {len(seen)} of {len(frames)} frames"
    finding += f", with depth in {len(lifted)}" * has_depth
    if fps < MIN_FPS:
        raise HandcueError(f"{finding}: use a USB 3 port, add light, or give a smaller --profile")
    if len(seen) < len(frames) / 2:
        raise HandcueError(f"{finding}: hold an open hand in view, in good light, and within --far-m")
    if not has_depth:
        return finding
    if len(lifted) < len(seen) / 2:
        raise HandcueError(f"{finding}: hold the hand farther from the camera, out of direct sunlight")
    joints = np.stack(lifted)
    palm_cm = 100 * np.median(palm_size(joints))
    finding += f"; {np.median(np.linalg.norm(joints[:, PALM], axis=1)):.2f} m away, palm {palm_cm:.1f} cm"
    if not PALM_RANGE_CM[0] <= palm_cm <= PALM_RANGE_CM[1]:
        raise HandcueError(f"{finding}: no palm is that size, so calibrate the camera in RealSense Viewer")
    return finding


def await_swipe(source: LiveSource, recognizer: Recognizer) -> str:
    """A right hand's swipe to the left proves the whole path, the mounting included."""
    others = []
    for gesture in _gestures(source, recognizer):
        finding = f"{gesture.label} by the {gesture.hand} hand"
        if (gesture.label, gesture.hand) == ("swipe_left", "right"):
            return f"{finding}, confidence {gesture.confidence:.2f}"
        if (gesture.label, gesture.hand) == ("swipe_right", "left"):
            raise HandcueError(f"{finding}: if it was your right hand to your left, switch --mirrored")
        others.append(finding)
    if others:
        raise HandcueError(f"{', '.join(others)}: if the camera is not upright, give --turn or --tilt-deg")
    raise HandcueError("none was seen: make one brisk stroke of about 30 cm, and keep the hand in view")


def _gestures(source: LiveSource, recognizer: Recognizer) -> Iterator[Gesture]:
    deadline = time.monotonic() + SWIPE_S
    while (left_s := deadline - time.monotonic()) > 0:
        item = source.recv(left_s)
        if isinstance(item, Status) and item.state != "streaming":
            raise HandcueError(item.message)
        if isinstance(item, Frame):
            yield from (event for event in recognizer.update(item) if isinstance(event, Gesture))
