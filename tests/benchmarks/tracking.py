"""The tuned tracker against MediaPipe's in poor video, and how well it lifts. Needs HANDCUE_DATA."""

import os
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.tracking import scenes
from tests.tracking.scenes import CONDITIONS, FPS, HELD_OUT, track

TRACKERS = "tuned", "mediapipe"


def compare(name, clips, fps):
    ours, theirs = (
        [hands for clip in clips for hands in track(clip, fps, tracker=kind)] for kind in TRACKERS
    )
    one, two = ([sum(len(hands) == n for hands in frames) for frames in (ours, theirs)] for n in (1, 2))
    gap_px = np.mean(scenes.gaps_px(ours, theirs))
    print(f"{name:<20} of {len(ours)} frames, one hand in {one}, two in {two}; {gap_px:.2f} px apart")


def main():
    data = Path(os.environ.get("HANDCUE_DATA", ""))
    if not (data / "video").is_dir():
        sys.exit("set HANDCUE_DATA to the folder of real data")
    print(f"Counts are for {list(TRACKERS)}")
    clips, crowd = [scenes.read_clip(data, name) for name in HELD_OUT], scenes.crowd(data)
    for name, change in CONDITIONS.items():
        compare(name, [[(change(rgb),) for rgb in clip] for clip in clips], 10)
    cutouts = [scenes.Cutout.of(clip[0]) for clip in clips]
    for frames in 8, 5, 3:
        swipes = [scenes.swiping(cutout, crowd[: 2 * frames + 6], frames)[0] for cutout in cutouts]
        compare(f"swipe in {frames} frames", swipes, FPS)

    shots = scenes.read_shots(data)
    lifted = [hand.metric for (hand,) in track(shots)]
    errors_mm = 1000 * np.linalg.norm(np.subtract(lifted, [shot[2] for shot in shots]), axis=-1)
    median, p95 = np.percentile(errors_mm, [50, 95])
    print(f"lifted joints of {len(shots)} frames: median {median:.1f} mm, 95th percentile {p95:.1f} mm")


if __name__ == "__main__":
    main()
