"""CPU time per 640x480 frame with one hand in view, over that of MediaPipe's tracker alone."""

import numpy as np
from tests.benchmarks.measuring import Result
from tests.benchmarks.pipeline import against_mediapipe
from tests.sources.rig import software_camera
from tests.sources.rig.scenes import with_depth
from tests.tracking import scenes

from handcue.tracking.picture import Depth, Pinhole


def clip_shots(data):
    """Each clip there and back. Its 10 fps pictures count as 30 fps, which triples the hand's speed."""
    centre = tuple((np.array(scenes.SIZE) - 1) / 2)
    focals = software_camera.DEPTH_FOCAL_PX, software_camera.COLOUR_FOCAL_PX
    lenses = [Pinhole((focal, focal), centre) for focal in focals]
    aside = np.array([-software_camera.BASELINE_M, 0, 0])
    shots = []
    for name in scenes.HELD_OUT:
        colours, images, _ = with_depth(data / f"video/{name}.gif")
        depths = [Depth(image, software_camera.UNIT_M, *lenses, translation_m=aside) for image in images]
        clip = list(zip(np.ascontiguousarray(colours), depths, strict=True))
        shots += clip + clip[::-1]
    return shots


def measure(bench):
    shots = clip_shots(bench.data)
    yield against_mediapipe("whole pipeline, with depth", shots, 0.4)
    yield against_mediapipe("whole pipeline, without depth", [shot[:1] for shot in shots], 0.4)

    cutout, crowd = scenes.Cutout.of(scenes.read_clip(bench.data, "grab")[0]), scenes.crowd(bench.data)
    delays = []
    for start in range(1, 7):
        both = [cutout.over(shot, (150, 260)) for shot in scenes.entering(cutout, crowd[:30], start)]
        found = scenes.first_with(2, scenes.track(both, scenes.FPS))
        delays.append(found - scenes.first_in_view(cutout, start))
    note = "the worst of 6 entries, from when its wrist is in the picture"
    yield Result("a second hand is found after", max(delays) / scenes.FPS, "s", 0.5, note=note)
