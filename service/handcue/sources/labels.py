"""NAME.labels.csv: which gestures a recording holds, and when."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from handcue.errors import InputError
from handcue.sources.text import is_summary, read_rows, to_number

NO_GESTURE, UNCLEAR = "none", "unclear"
MOTIONS = {
    "grab": "close your hand to a fist",
    "tap": "push towards the camera",
    "expand": "spread your fingertips from your thumb",
    "pinch": "bring your fingertips to your thumb",
    "rotate_cw": "turn a knob clockwise",
    "rotate_ccw": "turn a knob anticlockwise",
    "swipe_right": "one stroke to your right",
    "swipe_left": "one stroke to your left",
    "swipe_up": "one stroke upwards",
    "swipe_down": "one stroke downwards",
    "swipe_x": "draw an X",
    "swipe_plus": "draw a plus sign",
    "swipe_v": "draw a V",
    "shake": "wave from side to side",
}
"""The built-in gestures."""

_COLUMNS = ("label", "start", "end", "fingers")
_IN_SECONDS = re.compile(r"([ _]time)?([ _(\[]{1,2}(s|sec|seconds)[)\]]?)?$")
_UNITS = {"", "-", "s", "sec", "seconds", "(s)", "[s]"}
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
    listed: list[tuple[dict[str, str], str]] = []
    for number, cells in rows:
        names = [_IN_SECONDS.sub("", cell.lower()) for cell in cells]
        if set(_COLUMNS[:3]) <= set(names):
            header = names
        elif header and not cells[0].startswith("#") and not {cell.lower() for cell in cells} <= _UNITS:
            listed.append((dict(zip(header, cells, strict=False)), f"{path}, line {number}"))
    if not header:
        raise InputError(f"{path} has no header: start it with the row label,start,end (times in seconds)")
    _check_marks(listed)
    annotations = [_annotation(row, where) for row, where in listed if not _sums_up(row, listed[0][0])]
    names = spelt_alike(annotation.label for annotation in annotations)
    annotations = [replace(each, label=name) for each, name in zip(annotations, names, strict=True)]
    return sorted(annotations, key=lambda annotation: annotation.start)


def spelt_alike(labels: Iterable[str]) -> list[str]:
    """`Swipe left.` is swipe_left, and a name of the user's own keeps the spelling that it had first."""
    spellings = {name: name for name in (*MOTIONS, NO_GESTURE, UNCLEAR)}
    return [
        spellings.setdefault(
            re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", label).casefold().rstrip(".")),
            unicodedata.normalize("NFC", label),
        )
        for label in labels
    ]


def _check_marks(rows: list[tuple[dict[str, str], str]]) -> None:
    """Beside 4.5, the time 1,300 is probably no decimal."""
    times = [(row.get(column, ""), where) for row, where in rows for column in ("start", "end")]
    marks = {found[1] for time, _ in times if (found := re.search(r"([.,])\d+$", time))}
    for time, where in reversed(times):
        if len(marks) > 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", time):
            raise InputError(f"{where}: {time} could be thousands or decimals; use one mark, for decimals")


def _sums_up(row: dict[str, str], first: dict[str, str]) -> bool:
    """A Total row. A gesture may have such a name too, and then the first row shows it."""
    word = next(filter(None, row.values()), "")
    return is_summary(word) and word not in first.values()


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
