"""Finding the DHG-14/28 trees, SHREC'17 trees and labelled recordings under a folder."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from handcue.errors import InputError
from handcue.sources.dhg import read_sequence
from handcue.sources.files import read_frames
from handcue.sources.labels import Annotation, labels_path, read_labels
from handcue.sources.text import read_rows
from handcue_training.datasets.take import Take, take_of
from handcue_training.labels import BUILT_IN

_DHG_INDEX = "informations_troncage_sequences.txt"
_TEST_INDEX = "test_gestures.txt"
_INDEX_COLUMNS = {_DHG_INDEX: 6, "train_gestures.txt": 7, _TEST_INDEX: 7}


def find_takes(root: Path) -> list[Callable[[], Take]]:
    """A function for each take that reads it."""
    root = root.resolve()
    readers: list[Callable[[], Take]] = []
    for path in sorted(root.rglob("*.*")):
        if path.name in _INDEX_COLUMNS:
            readers += [partial(_sequence, root, path, row) for row in _index_rows(path)]
        elif path.suffix.lower() == ".jsonl" and not path.name.startswith("."):
            readers.append(partial(_recording, root, path))
    if not readers:
        raise InputError(
            f"{root} holds no training data: give a folder with {' or '.join(_INDEX_COLUMNS)},"
            " or with recordings (NAME.jsonl beside NAME.labels.csv)"
        )
    return readers


def _index_rows(index: Path) -> Iterator[list[int]]:
    with index.open("rb") as file:
        # A row with no number is a title or a header.
        rows = [(number, cells) for number, cells in read_rows(file) if any(map(str.isdecimal, cells))]
    if not rows:
        raise InputError(f"{index} lists no sequence: restore the data set's own file")
    columns = _INDEX_COLUMNS[index.name]
    for number, cells in rows:
        row = [int(cell) for cell in cells if cell.isdecimal()]
        if (
            len(row) != columns
            or len(cells) != columns
            or not 1 <= row[0] <= len(BUILT_IN)
            or row[1] not in (1, 2)
        ):
            raise InputError(
                f"{index}, line {number}: expected {columns} whole numbers, from gesture (1 to 14) and"
                " finger (1 or 2) on; restore the data set's own file"
            )
        yield row


def _sequence(root: Path, index: Path, row: list[int]) -> Take:
    gesture, finger, subject, trial = row[:4]
    folder = index.parent / f"gesture_{gesture}/finger_{finger}/subject_{subject}/essai_{trial}"
    if not folder.is_dir():
        raise InputError(f"{index} lists {folder}, which is missing: unpack the whole data set beside it")
    try:
        frames = read_sequence(folder)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    if index.name == _DHG_INDEX:
        frames = frames[row[4] : row[5] + 1]
        if len(frames) < 2:
            raise InputError(f"{index}: frames {row[4]} to {row[5]} are not in {folder}; restore both")
    label = Annotation(BUILT_IN[gesture - 1], frames[0].t, frames[-1].t, "one" if finger == 1 else "whole")
    take = take_of(_name(root, folder), "sequence", frames, [label])
    return replace(take, official_test=index.name == _TEST_INDEX)


def _recording(root: Path, path: Path) -> Take:
    annotations = read_labels(labels_path(path))
    try:
        frames = list(read_frames(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if late := [a for a in annotations if a.start > frames[-1].t or a.end < frames[0].t]:
        raise InputError(
            f"{labels_path(path)}: {late[0].label} at {late[0].start} is outside the recording"
            f" ({frames[0].t} to {frames[-1].t}); give times in seconds on its clock"
        )
    return take_of(_name(root, path.with_suffix("")), "recording", frames, annotations)


def _name(root: Path, path: Path) -> str:
    return path.relative_to(root.parent).as_posix()
