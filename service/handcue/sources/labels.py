"""NAME.labels.csv: which gestures a recording holds, and when."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from handcue.errors import InputError
from handcue.sources.text import read_rows, to_number

_COLUMNS = ("label", "start", "end", "fingers")
_IN_SECONDS = re.compile(r"([ _]time)?([ _(\[]{1,2}(s|sec|seconds)[)\]]?)?$")
_FINGERS: dict[str, Literal["one", "whole"] | None] = {"one": "one", "whole": "whole", "": None}


@dataclass(frozen=True)
class Annotation:
    label: str
    start: float
    """Seconds on the recording's clock, like `end`."""
    end: float
    fingers: Literal["one", "whole"] | None = None


def labels_path(recording: Path) -> Path:
    return recording.with_suffix(".labels.csv")


def read_labels(path: Path) -> list[Annotation]:
    """The annotations in order of time. A header with no rows is a recording with no gesture."""
    try:
        rows = list(read_rows(path.open("rb")))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; labels sit beside the recording") from None
    header: list[str] = []
    annotations = []
    for number, cells in rows:
        names = [_IN_SECONDS.sub("", cell.lower()) for cell in cells]
        if set(_COLUMNS[:3]) <= set(names):
            header = names
        elif header and not cells[0].startswith("#"):
            annotations.append(_annotation(dict(zip(header, cells, strict=False)), f"{path}, line {number}"))
    if not header:
        raise InputError(f"{path} has no header: start it with the row label,start,end (times in seconds)")
    return sorted(annotations, key=lambda annotation: annotation.start)


def _annotation(row: dict[str, str], where: str) -> Annotation:
    label, start, end, fingers = (row.get(column, "") for column in _COLUMNS)
    if not label or not label.isprintable() or "\ufffd" in label:
        raise InputError(f"{where}: the label is missing or unreadable; give one, and save as UTF-8")
    start_s, end_s = to_number(start), to_number(end)
    if start_s is None or end_s is None or not 0 <= end_s - start_s < math.inf:
        raise InputError(f"{where}: give start and end in seconds and in that order, not {start!r}, {end!r}")
    if fingers.lower() not in _FINGERS:
        raise InputError(f"{where}: fingers must be one, whole or empty, not {fingers!r}")
    return Annotation(label, start_s, end_s, _FINGERS[fingers.lower()])
