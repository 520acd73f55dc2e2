"""Real pictures for the tracker, and scenes that are pasted together from them."""

from contextlib import closing
from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from handcue.hand.axes import FOCAL_PER_LONG_SIDE, View, from_camera
from handcue.hand.skeleton import PALM, WRIST
from handcue.sources.live import CameraSettings
from handcue.sources.video import quiet_opencv
from handcue.tracking.picture import Depth, Pinhole
from handcue.tracking.tracker import HandTracker

FPS = 30
SIZE = (640, 480)
FOCAL_PX = FOCAL_PER_LONG_SIDE * SIZE[0]
LENS = Pinhole((498.137, 498.228), (317.334, 233.806))
"""Of the real colour and depth frames."""
HELD_OUT = ("grab", "swipe_left", "swipe_up")
"""The clips that played no part in calibrating or tuning the tracker."""


def read_shots(data):
    """Colour, depth and fitted joints of real frames."""
    return [
        (
            cv2.imread(str(path), cv2.IMREAD_COLOR_RGB),
            Depth(cv2.imread(str(path).replace("color.jpg", "depth.png"), -1), 0.001, LENS, LENS),
            from_camera(np.loadtxt(str(path).replace("color.jpg", "joints.txt")) / 1000, View()),
        )
        for path in sorted((data / "rgbd/aligned").glob("*_color.jpg"))
    ]


def read_video(path):
    video, pictures = quiet_opencv().VideoCapture(str(path)), []
    while (picture := video.read()[1]) is not None:
        pictures.append(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
    return pictures


def read_clip(data, name):
    """A mirrored 10 fps webcam clip, as the camera saw it."""
    return [cv2.flip(cv2.resize(rgb, SIZE), 1) for rgb in read_video(data / f"video/{name}.gif")]


def darkened(rgb, brightness):
    noise = np.random.default_rng(int(rgb[::8, ::8].sum())).standard_normal(rgb.shape, np.float32)
    return (brightness * rgb + noise).clip(0, 255).astype(np.uint8)


CONDITIONS = {
    "as recorded": lambda rgb: rgb,
    "mirror image": lambda rgb: rgb[:, ::-1],
    "brightness 0.2": lambda rgb: darkened(rgb, 0.2),
    "brightness 0.04": lambda rgb: darkened(rgb, 0.04),
    "smeared 25 px": lambda rgb: cv2.blur(rgb, (25, 3)),
    "smeared 45 px": lambda rgb: cv2.blur(rgb, (45, 3)),
}


def track(shots, fps=25, **settings):
    """The hands in each of some (rgb, depth, ...) or (rgb,)."""
    with closing(HandTracker(CameraSettings(**settings))) as tracker:
        return [tracker.update(number / fps, *shot[:2]).hands for number, shot in enumerate(shots)]


def pixels(hand):
    """(22, 2) in a picture of `SIZE` that is not mirrored."""
    return np.divide(SIZE, 2) - FOCAL_PX * hand.image[:, :2]


def gaps_px(ours, theirs):
    """In each frame where both trackers have a hand, the mean distance between the closest pair's joints."""
    return [
        min(np.linalg.norm(pixels(one) - pixels(other), axis=1).mean() for one in mine for other in reference)
        for mine, reference in zip(ours, theirs, strict=True)
        if mine and reference
    ]


def crowd(data):
    """(rgb, depth) of two people who wave their hands about, 3 m away. The depth is drawn, with shadows."""
    people = [cv2.resize(rgb[:, 40:280], (320, 240)) for rgb in read_video(data / "video/far_no_gesture.avi")]
    room = np.median(people[::10], 0).astype(np.uint8)
    lens = Pinhole((FOCAL_PX,) * 2, (319.5, 239.5))
    shots = []
    for one, other in zip(people, people[::-1], strict=True):
        pair = np.hstack([one, other[:, ::-1]])
        moving = cv2.absdiff(pair[..., 1], np.hstack([room, room[:, ::-1]])[..., 1]) > 20
        distances_mm = np.where(moving, 3000, np.where(np.roll(moving, 4, 1), 0, 4500)).astype(np.uint16)
        rgb, image = (
            cv2.copyMakeBorder(part, 120, 120, 0, 0, cv2.BORDER_REFLECT) for part in (pair, distances_mm)
        )
        shots.append((rgb, Depth(image, 0.001, lens, lens)))
    return shots


@dataclass
class Cutout:
    """A real hand and forearm, to move across any scene."""

    rgb: np.ndarray
    mask: np.ndarray
    joints_px: np.ndarray

    @classmethod
    def of(cls, rgb):
        [[hand]] = track([(rgb,)], tracker="mediapipe")
        joints, mask = pixels(hand), np.zeros(rgb.shape[:2], np.uint8)
        palm_px = 2 * np.linalg.norm(joints[WRIST] - joints[PALM])
        arm = np.int32([joints[WRIST], joints[WRIST] + 3 * (joints[WRIST] - joints[PALM])])
        cv2.fillPoly(mask, [hull := cv2.convexHull(np.int32(joints))], 255)
        cv2.polylines(mask, [hull, arm], True, 255, int(0.4 * palm_px))
        return cls(rgb, mask, joints)

    def over(self, shot, palm_px, smear_px=0, distance_mm=500):
        """The (rgb, depth) with this hand's palm at a column and row."""
        shift = np.column_stack([np.eye(2), palm_px - self.joints_px[PALM]])
        rgb, mask = (cv2.warpAffine(part, shift, SIZE) for part in (self.rgb, self.mask))
        background, depth = shot
        image = np.where(mask > 127, np.uint16(distance_mm), depth.image)
        rgb, mask = (cv2.blur(part, (int(abs(smear_px)) + 1, 1)) for part in (rgb, mask))
        share = cv2.blur(mask, (5, 5)) / np.float32(255)
        blend = cv2.blendLinear(rgb, background, share, 1 - share)
        return blend, Depth(image, depth.unit_m, depth.lens, depth.colour_lens)


def entering(cutout, shots, start):
    """From this frame on, the hand rises from below the picture to the middle of its right half."""
    return [cutout.over(shot, (480, _rising_row(number, start))) for number, shot in enumerate(shots)]


def first_in_view(cutout, start):
    """The first frame of `entering` in which the wrist is in the picture."""
    below_palm_px = cutout.joints_px[WRIST, 1] - cutout.joints_px[PALM, 1]
    return next(number for number in count() if _rising_row(number, start) + below_palm_px < SIZE[1])


def _rising_row(number, start):
    return np.interp(number, [start, start + 8], [680, 260])


def swiping(cutout, shots, frames):
    """The hand rests, then crosses the picture and back, each way in this many frames. Also its columns.

    It is smeared as by an exposure of a quarter of the frame period.
    """
    phase = ((np.arange(len(shots)) - 3) / frames).clip(0, 2)
    columns = 320 - 210 * np.cos(np.pi * phase)
    places = zip(shots, columns, np.gradient(columns) / 4, strict=True)
    return [cutout.over(shot, (column, 260), smear) for shot, column, smear in places], columns


def first_with(wanted, frames):
    """The index of the first frame with this many hands, or the length."""
    return next((index for index, hands in enumerate(frames) if len(hands) == wanted), len(frames))
