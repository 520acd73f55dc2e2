"""Measures the ranges that the landmark network is quantised with: `python -m tests.tracking.calibrate`.

Needs HANDCUE_DATA. It reads none of the clips that the tracker is scored on.
"""

import json
import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from handcue.recognition.runtime import open_session
from handcue.tracking.networks.conversion import RANGES
from handcue.tracking.networks.graph import in_float
from handcue.tracking.networks.layers import PICTURE, read_layers
from handcue.tracking.reference import Landmarker
from handcue.tracking.regions import Region
from handcue.tracking.weights import LANDMARK_MODEL, read_models

from .scenes import read_shots, read_video


def varied(rgb, landmarks, random):
    """A hand's region: misplaced, tinted, dimmed, noisy, and at times smeared."""
    region = Region.around_hand(landmarks * (*rgb.shape[1::-1], 1), random.random() < 0.5)
    turned = region.right * np.exp(1j * random.normal(0, 0.2))
    region = replace(region, side_px=region.side_px * random.uniform(0.85, 1.3), right=turned)
    crop = region.moved(region.side_px * complex(*random.normal(0, 0.06, 2))).cut(rgb)
    if random.random() < 0.3:
        crop = cv2.blur(crop, (random.integers(1, 20), 3))
    noise = random.normal(0, random.uniform(0, 6), crop.shape)
    return (
        (crop * random.uniform(0.3, 1.2) * random.uniform(0.8, 1.1, 3) + noise).clip(0, 255).astype(np.uint8)
    )


def main():
    data, random = Path(os.environ["HANDCUE_DATA"]), np.random.default_rng(0)
    pictures = [shot[0] for shot in read_shots(data)] + read_video(data / "video/far_side_to_side.avi")[::4]
    with closing(Landmarker(None)) as landmarker:
        crops = [varied(rgb, hand.landmarks, random) for rgb in pictures for hand in landmarker.find(rgb)]
    layers = read_layers(read_models()[LANDMARK_MODEL])
    names = [layer.output for layer in layers if layer.kind in ("CONV", "ADD") and not layer.relu6]
    session = open_session(in_float(layers, names), "cpu")
    ends = np.array(
        [[(x.min(), x.max()) for x in session.run(None, {PICTURE: crop[None]})] for crop in crops]
    )
    lines = [
        f'  "{name}": {json.dumps([round(low, 1), round(high, 1)])}'
        for name, low, high in zip(
            names, ends[..., 0].min(0).tolist(), ends[..., 1].max(0).tolist(), strict=True
        )
    ]
    RANGES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
