from dataclasses import replace

import numpy as np
import pytest

from handcue.hand.axes import View
from handcue.hand.rendering import render_crop, render_depth
from handcue.hand.skeleton import PALM, TIPS
from handcue.tracking.lifting import Rays, crop_at, lift, palm_distance_m
from handcue.tracking.picture import Depth, Pinhole

from ..hand.test_rendering import open_hand

COLOUR, DEPTH = Pinhole((610.0, 610.0), (424.0, 240.0)), Pinhole((425.0, 425.0), (420.0, 245.0))
WALL_MM = 2000
# Half a turn about z takes the performer's axes to the camera's, and back.
FLIP = np.float32([-1, -1, 1])


def scene(distance_m=0.5, baseline_m=0.059):
    """A hand before a wall, with a D455's long baseline and a slightly turned depth camera."""
    joints = open_hand(distance_m) * FLIP
    cos, sin = np.cos(0.02), np.sin(0.02)
    rotation = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    seen = np.float32(joints @ rotation + (baseline_m, 0, 0))
    drawn = render_depth(seen * np.float32([1, -1, 1]), DEPTH.focal_px, DEPTH.centre_px, (848, 480))
    image = np.where(drawn > 0, drawn, WALL_MM).astype(np.uint16)
    depth = Depth(image, 0.001, DEPTH, COLOUR, rotation, np.array([baseline_m, 0, 0]))
    # MediaPipe's sense of depth is poor: here it sees half of the true relief.
    rays = Rays(joints / joints[:, 2:], (1 + joints[:, 2] / joints[PALM, 2]) / 2)
    return joints, rays, depth


def errors_m(joints, rays, depth):
    return np.linalg.norm(lift(rays, palm_distance_m(rays, depth), depth) - joints, axis=1)


@pytest.mark.parametrize("distance_m", [0.3, 0.6, 1.4])
def test_depth_corrects_each_joint_across_the_baseline(distance_m):
    assert errors_m(*scene(distance_m)).max() < 0.015


def test_the_unit_is_the_frame_s():
    joints, rays, depth = scene()
    assert errors_m(joints, rays, replace(depth, image=depth.image * 8, unit_m=0.000125)).max() < 0.015


def test_holes_and_flying_pixels_are_ignored():
    joints, rays, depth = scene()
    random = np.random.default_rng(0)
    chance = random.random(depth.image.shape)
    depth.image[chance < 0.3] = 0
    depth.image[chance > 0.95] = random.integers(200, 3000, (chance > 0.95).sum())
    assert errors_m(joints, rays, depth).max() < 0.02


@pytest.mark.parametrize("behind_mm", [0, 700, WALL_MM])
def test_a_fingertip_without_depth_stays_on_the_hand(behind_mm):
    joints, rays, depth = scene()
    for column, row in DEPTH.pixels(depth.from_colour(joints[TIPS])).astype(int):
        depth.image[row - 12 : row + 12, column - 12 : column + 12] = behind_mm
    assert errors_m(joints, rays, depth).max() < 0.03


@pytest.mark.parametrize("baseline_m", [0.015, 0.059])
def test_a_hand_inside_the_minimum_range_is_not_put_on_the_wall(baseline_m):
    _, rays, depth = scene(0.25, baseline_m)
    depth.image[depth.image < WALL_MM] = 0
    assert palm_distance_m(rays, depth) is None


def test_the_crop_is_the_one_that_training_renders():
    joints, _, depth = scene(baseline_m=0.015)
    crop, rendered = crop_at(joints, depth, View()), render_crop(joints * FLIP)
    assert ((crop > 0) & (rendered > 0)).sum() / ((crop > 0) | (rendered > 0)).sum() > 0.85
