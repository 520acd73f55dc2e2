"""How well the tracker holds a real hand in poor video, and how well it lifts one. Needs HANDCUE_DATA."""

import os
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.sources.rig.scenes import SIZE, camera_view
from tests.tracking.test_tracker import darkened, read_shots, track

from handcue.hand.axes import FOCAL_PER_LONG_SIDE, reflect
from handcue.sources.live import CameraSettings
from handcue.tracking.tracker import HandTracker

CONDITIONS = {
    "as recorded": lambda rgb: rgb,
    "flipped": lambda rgb: rgb[:, ::-1],
    "brightness 0.2": lambda rgb: darkened(rgb, 0.2),
    "brightness 0.04": lambda rgb: darkened(rgb, 0.04),
    "smeared 25 px": lambda rgb: cv2.blur(rgb, (25, 3)),
    "smeared 45 px": lambda rgb: cv2.blur(rgb, (45, 3)),
}


def joints(clips, change):
    """(frames, 22, 3) on the image plane; NaN where no hand is found."""
    found = []
    for clip in clips:
        with closing(HandTracker(CameraSettings())) as tracker:
            frames = [tracker.update(t, change(rgb)) for t, rgb in enumerate(clip)]
        found += [frame.hands[0].image if frame.hands else np.full((22, 3), np.nan) for frame in frames]
    return np.array(found)


def main():
    data = Path(os.environ.get("HANDCUE_DATA", ""))
    clips = [camera_view(gif) for gif in sorted(data.glob("video/*.gif"))]
    if not clips:
        sys.exit("set HANDCUE_DATA to the folder of real data")
    results = {name: joints(clips, change) for name, change in CONDITIONS.items()}
    results["flipped"] = reflect(results["flipped"])
    for name, found in results.items():
        shift = np.linalg.norm((found - results["as recorded"])[..., :2], axis=-1).mean(1)
        shift_px = np.nanmedian(shift) * FOCAL_PER_LONG_SIDE * SIZE[0]
        print(
            f"{name:<16} a hand in {np.isfinite(shift).sum()} of {len(shift)} frames, moved {shift_px:.1f} px"
        )

    shots = read_shots(data)
    lifted = [hand.metric for (hand,) in track(shots)]
    errors_mm = 1000 * np.linalg.norm(np.subtract(lifted, [shot[2] for shot in shots]), axis=-1)
    median, p95 = np.percentile(errors_mm, [50, 95])
    print(f"lifted joints of {len(shots)} frames: median {median:.1f} mm, 95th percentile {p95:.1f} mm")


if __name__ == "__main__":
    main()
