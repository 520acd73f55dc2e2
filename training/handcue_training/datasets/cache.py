"""Prepared takes in one file, since reading thousands of small ones takes a minute."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any, get_args
from zipfile import BadZipFile

import numpy as np

from handcue.errors import HandcueError
from handcue.hand.trace import Series, Signal
from handcue.sources.labels import Annotation
from handcue_training.datasets.take import Take

_FILE = "takes.npz"


def save_takes(work: Path, takes: Sequence[Take]) -> None:
    index = [
        {
            "fields": {
                "name": take.name,
                "kind": take.kind,
                "side": take.side,
                "official_test": take.official_test,
            },
            "annotations": [astuple(annotation) for annotation in take.annotations],
            "lengths": {"times": len(take.times)} | {signal: len(s.t) for signal, s in take.trace.items()},
        }
        for take in takes
    ]
    arrays: dict[str, Any] = {
        "index": json.dumps(index),
        "times": np.concatenate([take.times for take in takes]),
    }
    for signal in get_args(Signal):
        if series := [take.trace[signal] for take in takes if signal in take.trace]:
            arrays[f"{signal}_t"] = np.concatenate([each.t for each in series])
            arrays[signal] = np.concatenate([each.values for each in series])
    work.mkdir(parents=True, exist_ok=True)
    partial = work / f"partial_{_FILE}"
    np.savez(partial, **arrays)
    partial.replace(work / _FILE)


def load_takes(work: Path) -> list[Take]:
    try:
        with np.load(work / _FILE) as file:
            arrays = dict(file)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise HandcueError(
            f"{work} has no readable prepared data: run `handcue-train prepare DATA --work {work}` first"
        ) from error
    used = dict.fromkeys(arrays, 0)
    takes = []
    for entry in json.loads(arrays["index"].item()):
        rows = {key: slice(used[key], used[key] + length) for key, length in entry["lengths"].items()}
        used |= {key: span.stop for key, span in rows.items()}
        times = arrays["times"][rows.pop("times")]
        trace = {
            signal: Series(arrays[f"{signal}_t"][span], arrays[signal][span]) for signal, span in rows.items()
        }
        annotations = tuple(Annotation(*fields) for fields in entry["annotations"])
        takes.append(Take(times=times, trace=trace, annotations=annotations, **entry["fields"]))
    return takes
