"""Checks the GPU's targets against the CPU. It needs no camera and no data."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from handcue.compute import Device
from handcue.errors import HandcueError
from handcue.hand.frame import Frame
from handcue.libraries import library
from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import classify
from handcue.recognition.recognizer import Recognizer
from handcue.recognition.runtime import Session, open_session, work_on_cpu
from handcue.sources.synthetic import FPS, TOUR, performance
from handcue.tracking.networks.store import read_networks
from handcue.tracking.picture import Rgb
from handcue.tracking.regions import Region

MAX_FRAME_MS = 3.0
MIN_SPEED_UP = 20
MAX_LANDMARK_GAP_PX = 0.1
# The CPU gains nothing from a larger batch.
BATCH, CPU_BATCH = 256, 16
_CURE = "use --device cpu, and report this with the GPU's name"
_REGION = Region(320 + 240j, 300, 0.8 + 0.6j)
_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8}


@dataclass
class Comparison:
    model: Path | None
    hand_models: Path | None
    device: Device

    def loads(self) -> str:
        return f"{len(self._sessions)} networks are on {self._bundle.device.upper()}"

    def placement(self) -> str:
        left = [
            f"{name} ({work})" for name, session in self._sessions.items() if (work := work_on_cpu(session))
        ]
        if left:
            raise HandcueError(f"the CPU computes for {', '.join(left)}: upgrade onnxruntime-gpu")
        return "the CPU works out tensor shapes and nothing else"

    def labels(self) -> str:
        same = sum(
            (ours.label, ours.fingers) == (theirs.label, theirs.fingers)
            for clip in self._clips
            for ours, theirs in [(classify(self._bundle, clip), classify(self._cpu_bundle, clip))]
        )
        return _judged(
            same == len(self._clips), f"the CPU's for {same} of {len(self._clips)} synthetic clips"
        )

    def landmarks(self) -> str:
        sessions = self._sessions["landmarks"], open_session(self._landmark_network, "cpu")
        ours, theirs = (self._look(session) for session in sessions)
        gap_px = float(np.abs(ours - theirs).max())
        return _judged(gap_px < MAX_LANDMARK_GAP_PX, f"within {gap_px:.3f} px of the CPU's in floating point")

    def frame_time(self) -> str:
        frames = [frame for clip in self._clips for frame in clip if frame.hands]

        def follow() -> None:
            recognizer = Recognizer(self._bundle)
            for number, frame in enumerate(frames, 1):
                self._look(self._sessions["landmarks"])
                recognizer.update(Frame(number / FPS, frame.hands))

        frame_ms = 1000 * _seconds(follow, 1) / len(frames)
        finding = f"{frame_ms:.2f} ms for landmarks and recognition (target: under {MAX_FRAME_MS:g})"
        return _judged(frame_ms < MAX_FRAME_MS, finding)

    def batch_rate(self) -> str:
        ours, theirs = _clips_per_s(self._bundle, BATCH), _clips_per_s(self._cpu_bundle, CPU_BATCH)
        finding = (
            f"{ours:.0f} clips a second, {ours / theirs:.1f} times one CPU core (target: {MIN_SPEED_UP})"
        )
        return _judged(ours >= MIN_SPEED_UP * theirs, finding)

    TARGETS: ClassVar[dict[str, Callable[[Comparison], str]]] = {
        "Placement": placement,
        "Labels": labels,
        "Landmarks": landmarks,
        "Time per frame": frame_time,
        "Batches": batch_rate,
    }

    def _look(self, session: Session) -> Any:
        return session.run(None, {"picture": _REGION.cut(self._picture)[None]})[0]

    @cached_property
    def _bundle(self) -> Bundle:
        return Bundle.load(self.model, self.device)

    @cached_property
    def _cpu_bundle(self) -> Bundle:
        return Bundle.load(self.model, "cpu")

    @cached_property
    def _landmark_network(self) -> bytes:
        return read_networks(self.hand_models)["landmarks"]

    @cached_property
    def _sessions(self) -> dict[str, Session]:
        return {**self._bundle.members, "landmarks": open_session(self._landmark_network, self.device)}

    @cached_property
    def _clips(self) -> Sequence[list[Frame]]:
        return [list(performance(label)) for label in TOUR]

    @cached_property
    def _picture(self) -> Rgb:
        """Blotches. The network does the same work on any picture."""
        colours = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
        return np.asarray(library("cv2").resize(colours, (640, 480)))


def _judged(met: bool, finding: str) -> str:
    if not met:
        raise HandcueError(f"{finding}: {_CURE}")
    return finding


def _clips_per_s(bundle: Bundle, batch: int) -> float:
    """Through every member, copies to and from the device included."""
    random, seconds = np.random.default_rng(0), 0.0
    for session in bundle.members.values():
        inputs: dict[str, Any] = {
            given.name: random.random((batch, *given.shape[1:]), np.float32).astype(_INPUT_TYPES[given.type])
            for given in session.get_inputs()
        }
        seconds += _seconds(partial(session.run, None, inputs), 5)
    return batch / seconds


def _seconds(work: Callable[[], object], repeats: int) -> float:
    work()  # The first run of each shape plans its kernels.
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - start) / repeats
