"""Skeleton tables and arrays: one hand, a frame a row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from handcue.errors import InputError
from handcue.hand.frame import Frame, Side
from handcue.hand.skeleton import Seconds
from handcue.limits import MAX_TABLE_FRAMES, check_limit
from handcue.sources.layouts import NO_HAND, HandReader
from handcue.sources.text import is_summary, plain_numbers, read_lines, split_rows, take_lines, to_number

type Numbers = NDArray[np.float64]

DEFAULT_FPS = 30.0
_WIDTHS = (63, 66)
_MAX_EXTRA_COLUMNS = 2
"""A frame number and a time."""
_MAX_FRAME_NUMBER_STEP = 3
_MAX_TEXT_ROWS = 1000
_BLOCK_LINES = 128
_JOINT_WORDS = ("wrist", "palm", "thumb", "index", "middle", "ring", "little", "pinky")
_PART_WORDS = ("cmc", "base", "mcp", "pip", "ip", "dip", "tip")
_TIME_WORDS = {"t", "ts", "time", "timestamp", "seconds", "sec", "ms", "elapsed"}
_FRAME_WORDS = {"frame", "index", "idx"}
_SHAPE = "x, y and z of 21 or 22 joints (63 or 66 numbers)"


@dataclass(frozen=True)
class Table:
    joints: Numbers
    """(frames, 21 or 22, 3), NaN where the hand was lost."""
    seconds: Seconds | None = None
    frame_numbers: Numbers | None = None

    def times(self, fps: float) -> Seconds:
        if self.seconds is not None:
            return self.seconds
        numbers = np.arange(len(self.joints)) if self.frame_numbers is None else self.frame_numbers
        return np.asarray((numbers - numbers[0]) / fps, np.float64)


def to_frames(table: Table, reader: HandReader, side: Side | None, fps: float) -> list[Frame]:
    """A frame for each row, less those that repeat a time."""
    hands = reader.read(table.joints, [side] * len(table.joints))
    reader.finish()
    times = table.times(fps)
    fresh = np.diff(times, prepend=-np.inf) > 0
    return [
        Frame(t, (hand,) if hand else ())
        for t, hand, ok in zip(times.tolist(), hands, fresh, strict=True)
        if ok
    ]


def read_array(path: Path) -> Table:
    """A .npy file. It is mapped, so its shape is checked before any of it is read."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception:  # The header is parsed as a Python literal, which fails in many ways.
        raise InputError(
            "the array is cut short or holds objects: save plain numbers with numpy.save"
        ) from None
    row = tuple(length for length in array.shape[1:] if length != 1)
    if array.dtype.kind not in "fiu" or row not in ((21, 3), (22, 3), (63,), (66,), (64,), (67,)):
        raise InputError(
            f"the array is {array.dtype} of shape {array.shape}: "
            "save numbers of shape (frames, 21 or 22, 3) or (frames, 63 or 66)"
        )
    if not len(array):
        raise InputError("the array is empty: save a row for each frame")
    check_limit(len(array), MAX_TABLE_FRAMES, "frames in an array")
    with np.errstate(all="ignore"):
        return _table(np.array(array, np.float64).reshape(len(array), -1), [], range(len(array)), {})


def read_table(file: IO[bytes]) -> Table:
    """A text table. Titles and notes are skipped; the header, if any, says which column is which."""
    headers: list[list[str]] = []
    rows: dict[int, Numbers] = {}
    first_words: dict[int, tuple[int, str]] = {}
    text_rows = 0
    lines = read_lines(file)
    while block := take_lines(lines, _BLOCK_LINES if rows else 1):
        plain = plain_numbers([text for _, text in block]) if rows else None
        if plain is not None and not _counts_up(plain).any():
            rows.update(zip((line for line, _ in block), plain, strict=True))
            block = []
        for line, cells in split_rows(block):
            values = [to_number(cell) for cell in cells]
            words = {column: (line, cells[column]) for column, value in enumerate(values) if value is None}
            numbers = np.array(values, np.float64)
            if _is_frame(numbers, len(words), cells[0]):
                rows[line] = numbers
                first_words = words | first_words
                continue
            text_rows += 1
            if not rows and len(cells) >= _WIDTHS[0]:
                headers.append(cells)
        check_limit(len(rows), MAX_TABLE_FRAMES, "frames in a table")
        check_limit(text_rows, _MAX_TEXT_ROWS, "rows of text", f"give a table with {_SHAPE} a row")
    grid = _grid(rows)
    # Beside the names there may be a row of groups or of units, which repeats itself.
    header = max(headers, key=lambda cells: len(set(cells)), default=[])
    if header[:1] == ["#"] and len(header) > grid.shape[1]:
        del header[0]  # numpy's comment mark
    if header:
        # R puts no cell over the row names.
        header = [""] * (grid.shape[1] - len(header)) + header[: grid.shape[1]]
    with np.errstate(all="ignore"):
        return _table(grid, header, list(rows), first_words)


def _is_frame(numbers: Numbers, words: int, first_cell: str) -> bool:
    finite = numbers[np.isfinite(numbers)]
    if _counts_up(finite):
        return False
    if not words:
        return True
    is_note = len(numbers) < _WIDTHS[0] // 2 or re.match(r"#($|[ \d-])", first_cell) or is_summary(first_cell)
    return not is_note and (len(finite) > words or first_cell.isdigit())


def _counts_up(rows: Numbers) -> NDArray[np.bool_]:
    """pandas heads unnamed columns 0, 1, 2..."""
    return np.asarray((rows[..., 1:] == rows[..., :-1] + 1).all(-1) & (rows.shape[-1] >= _WIDTHS[0]))


def _grid(rows: dict[int, Numbers]) -> Numbers:
    """The rows as one array. A row with nothing but its number or time is a frame with no hand."""
    if not rows:
        raise InputError(f"there are no rows of numbers: give a row for each frame, with {_SHAPE}")
    lengths = Counter(len(row) for row in rows.values() if len(row) > _MAX_EXTRA_COLUMNS)
    width = max(lengths, key=lambda length: (lengths[length], length), default=1)
    if width < _WIDTHS[0]:
        raise _wrong_width(width)
    grid = np.full((len(rows), width), np.nan)
    for filled, (line, row) in zip(grid, rows.items(), strict=True):
        if _MAX_EXTRA_COLUMNS < len(row) < width or (len(row) > width and np.isfinite(row[width:]).any()):
            raise InputError(
                f"line {line} has {len(row)} values where the others have {width}: "
                "the file is cut short or damaged, so save it again or remove that line"
            )
        filled[: len(row)] = row[:width]
    return grid


def _table(
    grid: Numbers, header: list[str], lines: Sequence[int], words: dict[int, tuple[int, str]]
) -> Table:
    """`words` has the line and the text of the first cell in each column that is not a number."""
    names = [
        re.findall(r"[a-z]+|\d{1,9}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) for name in header
    ]
    columns = _named_joints(names) or _unnamed_joints(grid)
    timed = {column for column, name in enumerate(names) if _TIME_WORDS & set(name)} - set(columns)
    if spoilt := words.keys() & {*columns, *timed}:
        column = min(spoilt)
        line, word = words[column]
        raise InputError(f"line {line}, column {column + 1}: {word[:20]!r} is not a number; correct it")
    clocks: dict[str, Numbers] = {}
    for column in sorted(set(range(grid.shape[1])) - set(columns)):
        steps = np.diff(grid[:, column])
        # A clock that mostly stands still has been rounded too far to time the frames.
        if 2 * np.count_nonzero(steps[np.isfinite(steps)]) < max(len(steps), 1):
            continue
        forward = np.isfinite(steps) & (steps >= 0)
        if column in timed and not forward.all():
            line = lines[int(forward.argmin()) + int(np.isfinite(grid[0, column]))]
            raise InputError(f"line {line}: {header[column]} is missing or goes back; sort the rows by time")
        if forward.all() and (column in timed or not names or _may_count(names[column])):
            clocks.setdefault(*_clock(grid[:, column]))
    return Table(grid[:, columns].reshape(len(grid), -1, 3), **clocks)


def _may_count(name: list[str]) -> bool:
    return not "".join(filter(str.isalpha, name)) or bool(_FRAME_WORDS & set(name))


def _named_joints(names: list[list[str]]) -> list[int]:
    """The columns of x, y, z of each joint in turn, by names like x0, lm_0_x or THUMB_TIP.x."""

    def place(column: int) -> tuple[list[int], ...]:
        name = names[column]
        ranks = (
            [order.index(word) for word in name if word in order] for order in (_JOINT_WORDS, _PART_WORDS)
        )
        return (*ranks, [int(word) for word in name if word.isdigit()])

    by_axis = [sorted((i for i, name in enumerate(names) if axis in name), key=place) for axis in "xyz"]
    counts = [len(columns) for columns in by_axis]
    if max(counts) < 2:
        return []
    if set(counts) not in ({21}, {22}):
        x, y, z = counts
        raise InputError(f"the header names {x} x, {y} y and {z} z columns: give one hand, with {_SHAPE}")
    return [column for joint in zip(*by_axis, strict=True) for column in joint]


def _unnamed_joints(grid: Numbers) -> list[int]:
    filled = np.isfinite(grid).any(0)
    if filled.sum() <= _MAX_EXTRA_COLUMNS:
        raise InputError(NO_HAND)
    columns: list[int] = np.flatnonzero(filled).tolist()
    if len(columns) - len(columns) % 3 not in _WIDTHS:
        raise _wrong_width(len(columns))
    while len(columns) % 3:
        # A coordinate stays near that of the next joint, three columns on. A time or an index does not.
        first, last = (
            np.nan_to_num(np.abs(grid[:, columns[a]] - grid[:, columns[b]])).sum()
            for a, b in ((0, 3), (-1, -4))
        )
        extra = grid[:, columns.pop(0 if first >= last else -1)]
        if (np.diff(extra) < 0).any() and (extra % 1 > 0).any():
            raise _wrong_width(int(filled.sum()))
    return columns


def _clock(values: Numbers) -> tuple[str, Numbers]:
    """Frame numbers, or times. A camera's rate tells seconds from milli-, micro- and nanoseconds."""
    steps = np.diff(values)
    step = np.median(steps[steps > 0])
    if step <= _MAX_FRAME_NUMBER_STEP and (values % 1 == 0).all():
        return "frame_numbers", values
    thousands = np.clip(np.rint(np.log10(step * DEFAULT_FPS) / 3), 0, 3)
    return "seconds", values / 1000**thousands


def _wrong_width(width: int) -> InputError:
    hint = "; skeletons_image.txt has no z, so give skeletons_world.txt" if width == 44 else ""
    return InputError(
        f"rows have {width} numbers: give a row for each frame with {_SHAPE}, "
        f"and name the columns (x0, y0, z0...) if there are others{hint}"
    )
