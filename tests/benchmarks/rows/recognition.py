"""CPU time of recognition per skeleton frame of a real stream, over that of DD-Net on every frame."""

from itertools import groupby, islice

import numpy as np
from tests.benchmarks.ddnet import INPUTS, ddnet
from tests.benchmarks.measuring import Result, cpu_ms
from tests.benchmarks.recordings import TAKE

from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import spot
from handcue.recognition.runtime import open_session
from handcue.sources.files import read_frames
from handcue.teaching.library import taught_from
from handcue.teaching.repertoire import Repertoire

STREAMS = {"MediaPipe": TAKE, "Leap Motion": "streams/shrec21/stream_090.jsonl"}
FRAMES, BASELINE_RUNS, ROUNDS = 1500, 300, 7


def ten_taught(data):
    """One driver's gestures, from three examples each."""
    paths = sorted((data / "streams/nvgesture/person_1").glob("*.jsonl"))
    clips = [list(group) for _, group in groupby(paths, lambda path: path.stem.rpartition("_")[0])]
    gestures = [taught_from(f"gesture_{n}", map(read_frames, some[:3])) for n, some in enumerate(clips[:10])]
    assert len(gestures) == 10
    return Repertoire(gestures)


def measure(bench):
    bundle, taught = Bundle.load(device="cpu"), ten_taught(bench.data)
    baseline, rng = open_session(ddnet().SerializeToString(), "cpu"), np.random.default_rng(0)
    window = {name: rng.normal(size=(1, *shape)).astype(np.float32) for name, shape in INPUTS.items()}
    for name, path in STREAMS.items():
        frames = list(islice(read_frames(bench.data / path), FRAMES))
        steps = [
            lambda _, frames: list(spot(bundle, frames)),
            lambda _, frames: list(spot(bundle, frames, taught=taught)),
            lambda *_: [baseline.run(None, window) for _ in range(BASELINE_RUNS)],
        ]
        plain, teaching, theirs = cpu_ms(steps, [frames], ROUNDS) / [len(frames), len(frames), BASELINE_RUNS]
        fps = len(frames) / (frames[-1].t - frames[0].t)
        gestures = sum(isinstance(event, Gesture) for event in spot(bundle, frames))
        seen = np.mean([bool(frame.hands) for frame in frames])
        note = f"{plain:.3f} ms against {theirs:.3f}; a hand in {seen:.0%} of frames, {gestures} gestures"
        yield Result(f"{name} at {fps:.0f} fps", plain / theirs, "x", 0.25, note=note)
        yield Result("  with ten taught, over none", teaching / plain, "x", 1.5, note=f"{teaching:.3f} ms")
