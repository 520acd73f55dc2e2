"""Memory while a hand comes, swipes and goes, again and again. --long runs an hour of frames."""

from itertools import cycle, islice

from tests.benchmarks.measuring import Result, resident_mb
from tests.benchmarks.pipeline import pipeline
from tests.tracking import scenes

WARM_UP = 600


def measure(bench):
    cutout, crowd = scenes.Cutout.of(scenes.read_clip(bench.data, "grab")[0]), scenes.crowd(bench.data)
    # The pause outlasts a track. Without depth, it is searched in windows of many sizes.
    pause = crowd[20:40] + [shot[:1] for shot in crowd[40:60]]
    shots = enumerate(cycle(scenes.swiping(cutout, crowd[:20], 8)[0] + pause))
    count = scenes.FPS * (3600 if bench.long else 60)
    with pipeline() as step:
        sizes = []
        for frames in WARM_UP, count:
            for number, shot in islice(shots, frames):
                step(number, shot)
            sizes.append(resident_mb())
    yield Result(f"growth over {count:,} frames", sizes[1] - sizes[0], "MB", 5)
