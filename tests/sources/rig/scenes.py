"""What the software camera shows: a webcam clip, with depth drawn from its hand."""

from contextlib import closing

import cv2
import numpy as np

from handcue.hand.axes import unproject
from handcue.hand.rendering import render_depth
from handcue.hand.skeleton import MIDDLE_KNUCKLE, WRIST
from handcue.sources.live import CameraSettings
from handcue.tracking.tracker import HandTracker

from .software_camera import BASELINE_M, DEPTH_FOCAL_PX, UNIT_M

SIZE = (640, 480)
GIF_FPS = 10
PALM_M = 0.09
WALL_MM = 2500


def camera_view(gif):
    """(frames, 480, 640, 3) RGB of a mirrored clip, flipped back."""
    decoded, animation = cv2.imreadanimation(str(gif))
    assert decoded
    return np.stack([cv2.resize(picture, SIZE)[:, ::-1, 2::-1] for picture in animation.frames])


def with_depth(gif):
    """Colour pictures, depth images, and the metric joints that the depth was drawn from."""
    colours = camera_view(gif)
    with closing(HandTracker(CameraSettings())) as tracker:
        hands = unproject(np.stack([tracker.update(t, rgb).hands[0].image for t, rgb in enumerate(colours)]))
    hands *= PALM_M / np.median(np.linalg.norm(hands[:, MIDDLE_KNUCKLE] - hands[:, WRIST], axis=1))
    centre = (np.array(SIZE) - 1) / 2
    aside = np.float32([BASELINE_M, 0, 0])
    drawn = np.stack([render_depth(hand + aside, (DEPTH_FOCAL_PX,) * 2, centre, SIZE) for hand in hands])
    depths = np.where(drawn > 0, drawn, WALL_MM)[..., ::-1] * round(0.001 / UNIT_M)
    return colours, np.ascontiguousarray(depths, np.uint16), hands
