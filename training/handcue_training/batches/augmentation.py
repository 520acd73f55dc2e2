"""Making one hand look like another person's, seen by another camera and tracker."""

import cv2
import numpy as np
from numpy.random import Generator

from handcue.hand.crop import CROP_PX, Crop
from handcue.hand.skeleton import JOINT_COUNT, MIDDLE_KNUCKLE, PALM, PARENTS, WRIST, Floats, Joints, palm_size
from handcue.synthetic.kinematics import X, Y, Z, rotation

# Row j marks the bones from the wrist to joint j.
_CHAINS = np.eye(JOINT_COUNT, dtype=np.float32)
for _joint in range(1, JOINT_COUNT):
    _CHAINS[_joint] += _CHAINS[PARENTS[_joint]]
_CHAINS[:, WRIST] = 0
_BONES = np.eye(JOINT_COUNT, dtype=np.float32) - np.eye(JOINT_COUNT, dtype=np.float32)[PARENTS]
_FINGER_OF = np.array([0, 0, *np.arange(1, 6).repeat(4)])
_OUTWARDS = np.array([0.6, 0.6, *[0.4, 0.7, 1.0, 1.3] * 5], np.float32)[:, None]


def vary_joints(
    joints: Joints, rng: Generator, strength: float, amplitude: tuple[float, float], flat: bool
) -> Joints:
    """Vary (batch, frames, 22, 3) joints, each sequence in its own way.

    `strength` 1 spans the differences between trackers. `amplitude` is the range by which the wrist's
    path is scaled. `flat` marks image-plane joints, whose z is relative and unreliable.
    """
    batch, frames = joints.shape[:2]

    def draw(spread: float, *shape: int) -> Floats:
        return np.asarray(strength * spread * rng.uniform(-1, 1, (batch, *shape)), np.float32)

    wrist = joints[:, :, :1]
    shape = joints - wrist
    size = palm_size(joints)[..., None, None]
    build = _CHAINS * (1 + draw(0.14, 1, JOINT_COUNT) + draw(0.1, 1, 1)) @ _BONES
    # Trackers put the wrist at different heights.
    build[:, 1:, MIDDLE_KNUCKLE] += draw(0.18, 1)
    roll = rotation(Z, draw(16)).astype(np.float32)
    aside = (rotation(X, draw(20)) @ rotation(Y, draw(20))).astype(np.float32)
    stretch = 1 + draw(1, 1, 3) * np.array([0.12, 0.12, 0.4 if flat else 0.12], np.float32)
    shape = (build[:, None] @ shape).reshape(batch, -1, 3) @ (aside * stretch @ roll)
    shape = shape.reshape(joints.shape) * (1 + _wobble(rng, batch, frames, 0.07 * strength))

    centre = wrist.mean(1, keepdims=True)
    path = (wrist - centre) @ (roll if flat else aside @ roll)[:, None]
    path *= np.exp(rng.uniform(np.log(amplitude[0]), np.log(amplitude[1]), (batch, 1, 1, 1))).astype(
        np.float32
    )
    # Mostly slight, but a tracker that sees the hand end on can flicker for seconds.
    level = np.abs(draw(0.17, 1, 1, 1)) ** 2 + 0.1 * (rng.random((batch, 1, 1, 1)) < 0.12 * strength**3)
    bursts = np.exp(np.sin(np.arange(frames)[:, None, None] * draw(0.25, 1, 1, 1) + draw(3, 1, 1, 1)) - 0.5)
    fingers = rng.standard_normal((batch, frames, 6, 3), np.float32)[:, :, _FINGER_OF] * _OUTWARDS
    jitter = (level * bursts).astype(np.float32) * (fingers + rng.random(joints.shape, np.float32) - 0.5)
    varied: Joints = centre + path + shape + size * (jitter + draw(0.06, 1, JOINT_COUNT, 3))
    varied[:, :, PALM] = (varied[:, :, WRIST] + varied[:, :, MIDDLE_KNUCKLE]) / 2
    if flat:
        varied[..., 2] -= varied[:, :, :1, 2]
    return varied


def redirect(joints: Joints, rng: Generator) -> Joints:
    """(frames, 22, 3) idle motion with the wrist's path turned any way, and at times its poses reversed."""
    wrist = joints[:, :1]
    shape = joints - wrist
    if rng.random() < 0.3:
        shape = shape[::-1]
    turn = rotation(Z, rng.uniform(0, 360)) * np.array([rng.choice([-1, 1]), 1, 1])
    return np.asarray(wrist @ turn + shape @ rotation(Z, rng.uniform(-20, 20)), np.float32)


def _wobble(rng: Generator, batch: int, frames: int, spread: float) -> Floats:
    """Noise that lasts for a few frames, as in a tracker's idea of the hand's size. Most get little."""
    noise = np.cumsum(rng.standard_normal((batch, frames + 4), np.float32), 1)
    level = spread * rng.random((batch, 1), np.float32) ** 3
    return np.asarray((level * (noise[:, 4:] - noise[:, :-4]) / 2)[..., None, None], np.float32)


_ROWS, _COLUMNS = np.mgrid[:CROP_PX, :CROP_PX].astype(np.float32) - (CROP_PX - 1) / 2


def vary_crops(crops: Crop, rng: Generator, spoiling: float) -> Crop:
    """Turn, scale and shift a window's crops alike, and now and then spoil them as stereo would."""
    angle, zoom = np.radians(rng.uniform(-14, 14)), rng.uniform(0.82, 1.2)
    cos, sin = zoom * np.cos(angle), zoom * np.sin(angle)
    middle = (CROP_PX - 1) / 2 + rng.uniform(-3, 3, 2)
    rows = np.rint(middle[0] + cos * _ROWS - sin * _COLUMNS).astype(np.intp).clip(0, CROP_PX - 1)
    columns = np.rint(middle[1] + sin * _ROWS + cos * _COLUMNS).astype(np.intp).clip(0, CROP_PX - 1)
    crops = crops.reshape(len(crops), -1).take(rows * CROP_PX + columns, 1)
    if rng.random() < 0.4 * spoiling:
        crops = np.where(crops > 0, crops, _forearm(rng))
    return as_stereo(crops, rng) if rng.random() < 0.45 * spoiling else crops


def _forearm(rng: Generator) -> Crop:
    """SHREC'17's reduced depth stops at the wrist, but a camera sees the arm."""
    angle = rng.uniform(-0.4, 0.9)
    along = np.cos(angle) * _ROWS + np.sin(angle) * _COLUMNS
    across = np.cos(angle) * _COLUMNS - np.sin(angle) * _ROWS
    nearness = rng.uniform(85, 120) - rng.uniform(0, 6) * along.clip(0) - across**2 / 2
    return np.where((along > 4) & (np.abs(across) < rng.uniform(4, 6)), nearness.clip(0), 0).astype(np.uint8)


def as_stereo(crops: Crop, rng: Generator) -> Crop:
    """Swollen edges, blotches of noise and holes, in (frames, rows, columns) crops."""
    sheet = np.ascontiguousarray(crops).reshape(-1, CROP_PX)
    sheet = np.asarray(cv2.dilate(sheet, np.ones(rng.integers(1, 4, 2).tolist(), np.uint8)), np.uint8)
    coarse = rng.standard_normal((len(sheet) // 4, CROP_PX // 4, 2), np.float32)
    blotches = cv2.resize(coarse, sheet.shape[::-1])
    noisy = (sheet + np.float32(rng.uniform(1, 9)) * blotches[..., 0]).clip(1, 255).astype(np.uint8)
    noisy *= (sheet > 0) & (blotches[..., 1] < rng.uniform(0.7, 2.2))
    return np.asarray(noisy.reshape(crops.shape))
