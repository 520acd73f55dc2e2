"""The same with no hand in the zone, and people moving behind it."""

from tests.benchmarks.measuring import Result
from tests.benchmarks.pipeline import against_mediapipe
from tests.tracking import scenes


def measure(bench):
    crowd = scenes.crowd(bench.data)
    cutouts = [scenes.Cutout.of(scenes.read_clip(bench.data, name)[0]) for name in scenes.HELD_OUT]
    for kind, parts, limit in ("with depth", 2, 0.1), ("without depth", 1, 0.25):
        yield against_mediapipe(f"whole pipeline, {kind}", [shot[:parts] for shot in crowd], limit)
        frames = [
            scenes.first_with(1, scenes.track([shot[:parts] for shot in shots], scenes.FPS))
            - scenes.first_in_view(cutout, start)
            + 1
            for cutout in cutouts
            for start in range(1, 4)
            for shots in [scenes.entering(cutout, crowd[20:38], start)]
        ]
        note = f"the worst of {len(frames)} entries; 1 is the first with its wrist in the picture"
        yield Result(f"an entering hand is found, {kind}", max(frames), "frames", 3, note=note)
