"""Saves a performance as a recording with its labels: whole or not at all, and over nothing."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from handcue.sources.labels import NO_GESTURE, labels_path
from handcue.sources.preview import Preview
from handcue.sources.prompts import Performance
from handcue.sources.recording import write_recording


def save_take(
    folder: Path,
    performance: Performance,
    subject: str | None = None,
    fingers: Literal["one", "whole"] | None = None,
    pictures: Iterable[Preview] = (),
) -> Path:
    """The recording gets its name last, so no way of stopping leaves it cut short or without its label."""
    label, first, last = performance.prompt.label, performance.frames[0].t, performance.frames[-1].t
    path = _reserve(folder, label)
    unfinished = path.with_name(f".{path.name}.part")
    try:
        times = f"{performance.start - first:.3f},{performance.end - first:.3f}"
        row = f"{label},{times},{fingers if fingers and label != NO_GESTURE else ''}"
        labels_path(path).write_text(f"label,start,end,fingers\n{row}\n", "utf-8")
        frames = (replace(frame, t=round(frame.t - first, 4)) for frame in performance.frames)
        write_recording(unfinished, frames, subject)
        unfinished.rename(path)
    finally:
        unfinished.unlink(missing_ok=True)
        if not path.exists():
            labels_path(path).unlink()
    for picture in pictures:
        if first <= picture.t <= last:
            _pictures_folder(path).mkdir(exist_ok=True)
            (_pictures_folder(path) / f"{picture.t - first:06.3f}.jpg").write_bytes(picture.jpeg)
    return path


def _reserve(folder: Path, label: str) -> Path:
    """Creating the labels file claims the number, also against another recorder in this folder."""
    numbers = count(1)
    while True:
        path = folder / f"{label}_{next(numbers):03}.jsonl"
        if not (path.exists() or _pictures_folder(path).exists()):
            with suppress(FileExistsError):
                labels_path(path).touch(exist_ok=False)
                return path


def _pictures_folder(recording: Path) -> Path:
    return recording.with_suffix(".pictures")
