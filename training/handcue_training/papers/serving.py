"""A row of a table as a bundle, which `--model` takes."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handcue.compute import Device
from handcue.recognition.bundle import MANIFEST, Bundle, read_manifest, read_network, shipped_folder
from handcue.recognition.ensemble import ask
from handcue.recognition.manifest import Calibration, Member, Segmenter
from handcue.recognition.papers.streams import STREAMS
from handcue.recognition.windows import cut_window, even_times, moving_span
from handcue_training.datasets.take import Take
from handcue_training.export import checked_model, parts_model, stored_as, write_bundle
from handcue_training.papers.clips import Clips, normalised_depth
from handcue_training.papers.networks.classifiers import Averaged
from handcue_training.papers.rows import Row
from handcue_training.papers.study import Study

# The shipped image members decide a clip only if it lacks what the paper's networks need.
_FALLBACK_WEIGHT = 1e-6
_TIMED_CLIPS = 15


def export_row(study: Study, row: Row, weights: Sequence[float], folder: Path) -> None:
    """The row is one member. The papers cannot tell a gesture from none, so the shipped networks do that."""
    made_of = {study.identity(name): weight for name, weight in zip(row.members, weights, strict=True)}
    if _is_current(folder, made_of):
        return
    strides = [study.preset.strides_in(name) for name in row.members]
    streams = list(dict.fromkeys(stream for each in strides for stream in each))
    takes = (study.fold.training * 3)[:3]
    depth = {
        s: [normalised_depth(take, s) for take in takes] for s in streams if STREAMS[s].signal == "depth"
    }
    inputs = Clips(takes, dict.fromkeys(streams, 1), depth, {}).inputs(range(len(takes)))
    net = Averaged([study.network(name) for name in row.members], weights, streams, strides).eval()
    model = checked_model(net, inputs, ["logits", "whole_hand"])
    member = Member(
        **stored_as(f"paper_{row.name}", model),
        name=f"paper_{row.name}",
        signals=("metric", "depth") if depth else ("metric",),
        features="+".join(streams),
        clip_weight=1,
        live_weight=1,
    )
    shipped = read_manifest(shipped_folder())
    confirming = [
        each.model_copy(update={"clip_weight": _FALLBACK_WEIGHT}) for each in shipped.members if each.confirms
    ]
    changes = {"members": (*confirming, member), "calibration": Calibration(), "scores": {}}
    _write(folder, changes, {member.file: model}, made_of)


def export_segmenter(study: Study, name: str, folder: Path) -> None:
    """The shipped bundle, with this segmenter for its masks."""
    made_of = {study.identity(name): 1.0}
    if not _is_current(folder, made_of):
        model = parts_model(study.segmenter(name))
        parts = Segmenter(
            **stored_as(f"paper_{name}", model), normalisation=study.preset.segmenters[name].normalisation
        )
        _write(folder, {"parts": parts}, {parts.file: model}, made_of)


def time_per_gesture_ms(folder: Path, takes: Sequence[Take], device: Device) -> float:
    """The median, from a clip's joints and crops to the scores. On the CPU it is the thread's own time."""
    bundle, times = Bundle.load(folder, device), []
    clock = time.thread_time if bundle.device == "cpu" else time.perf_counter
    for take in takes[:: max(len(takes) // _TIMED_CLIPS, 1)]:
        start = clock()
        window = cut_window(take.trace, even_times(*moving_span(take.trace["image"])))
        ask(bundle, bundle.manifest.members[-1:], window)
        times.append(clock() - start)
    return 1000 * float(np.median(times))


def _is_current(folder: Path, made_of: dict[str, float]) -> bool:
    return (folder / MANIFEST).exists() and read_manifest(folder).training.get("reproduced") == made_of


def _write(
    folder: Path, changes: dict[str, object], files: dict[str, bytes], made_of: dict[str, float]
) -> None:
    shipped = read_manifest(shipped_folder())
    manifest = shipped.model_copy(update=changes | {"training": shipped.training | {"reproduced": made_of}})
    networks = filter(None, [manifest.spotter, manifest.parts, *manifest.members])
    write_bundle(
        folder,
        manifest,
        {each.file: files.get(each.file) or read_network(shipped_folder(), each) for each in networks},
    )
