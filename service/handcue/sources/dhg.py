"""One sequence of DHG-14/28 or SHREC'17, as a folder or a zip of one."""

import io
import mmap
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

import numpy as np

from handcue.errors import InputError
from handcue.hand import axes
from handcue.hand.crop import crop_hand
from handcue.hand.frame import Frame, Hand
from handcue.hand.skeleton import Seconds
from handcue.limits import MAX_TABLE_BYTES, MAX_UNZIPPED_BYTES, MAX_ZIP_ENTRIES, MB, check_limit
from handcue.sources.layouts import HandReader
from handcue.sources.pictures import read_depth
from handcue.sources.tables import DEFAULT_FPS, read_table, to_frames
from handcue.sources.text import read_rows, to_number

SKELETON_NAMES = ("skeletons_world.txt", "skeleton_world.txt")
DEPTH_SIZE = (640, 480)
DEPTH_UNIT_M = 0.001
MAX_DEPTH_BYTES = 2 * MB
"""Of one picture. With no compression at all it takes 0.6 MB."""
_VIEW = axes.View(mirrored=True)
_DEPTH_NAME = re.compile(r"(\d{1,9})_depth\.png|depth_(\d{1,9})\.png")
_TIMES_NAME, _TICK_S = "general_information.txt", 1e-7
_SOUND_GAP_S = (1 / 240, 1 / 5)

type Files = dict[str, Callable[[], IO[bytes]]]
"""How to open each file of a sequence, by its name in lower case."""


def read_sequence(folder: Path, fps: float = DEFAULT_FPS) -> list[Frame]:
    """The frames of the one sequence in or under `folder`. Those without a depth picture have no crop."""
    nearby = (path for levels in range(5) for path in folder.glob("*/" * levels + "[sS]*"))
    home = Path(_only_sequence(path.relative_to(folder) for path in nearby))
    files: Files = {path.name.lower(): partial(io.FileIO, path) for path in (folder / home).iterdir()}
    return _read(files, fps)


def read_zip(path: Path, fps: float = DEFAULT_FPS) -> list[Frame]:
    """As `read_sequence`. Members are read in place, and nothing is extracted."""
    cure = "zip one sequence folder"
    try:
        check_limit(_count_members(path), MAX_ZIP_ENTRIES, "files in a zip", cure)
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            check_limit(
                sum(member.file_size for member in members), MAX_UNZIPPED_BYTES, "bytes unzipped", cure
            )
            # Python bounds the output of no other method.
            if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
                raise NotImplementedError
            paths = {PurePosixPath(member.filename.replace("\\", "/")): member for member in members}
            home = _only_sequence(paths)
            inside = {name.name.lower(): member for name, member in paths.items() if name.parent == home}
            for name in inside.keys() & {*SKELETON_NAMES, _TIMES_NAME}:
                check_limit(inside[name].file_size, MAX_TABLE_BYTES, f"bytes in {name}")
            return _read({name: partial(archive.open, member) for name, member in inside.items()}, fps)
    except zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError:
        raise InputError(
            "the zip is damaged, cut short, encrypted or unusually compressed: zip the sequence folder again"
        ) from None


def _count_members(path: Path) -> int:
    """Up to just past the limit. `ZipFile` would first build an object for each of millions."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return sum(1 for _ in islice(re.finditer(b"PK\x01\x02", content), MAX_ZIP_ENTRIES + 1))


def _only_sequence(paths: Iterable[PurePath]) -> PurePath:
    skeletons = (p for p in paths if p.name.lower() in SKELETON_NAMES and "__MACOSX" not in p.parts)
    found = list(islice(skeletons, 2))
    if not found:
        raise InputError(
            f"there is no {' or '.join(SKELETON_NAMES)} in it: "
            "give a DHG or SHREC'17 sequence, or give recordings and videos one by one"
        )
    if len(found) > 1:
        raise InputError(f"it holds several sequences: give one at a time, such as {str(found[0].parent)!r}")
    return found[0].parent


def _read(files: Files, fps: float) -> list[Frame]:
    with next(files[name] for name in SKELETON_NAMES if name in files)() as file:
        table = read_table(file)
    count = len(table.joints)
    # Pictures are matched to rows by position, so every row must stay a frame.
    table = replace(table, seconds=_own_times(files, count), frame_numbers=None)
    frames = to_frames(table, HandReader("dhg", None, _VIEW), "right", fps)
    for row, name in _depth_names(files, count).items():
        if frames[row].hands:
            frames[row] = replace(frames[row], hands=(_with_crop(frames[row].hands[0], files, name),))
    return frames


def _own_times(files: Files, count: int) -> Seconds | None:
    """DHG-14/28's timestamps, unless they are not those of a camera."""
    if _TIMES_NAME not in files:
        return None
    with files[_TIMES_NAME]() as file:
        ticks = np.array([to_number(cells[0]) for _, cells in islice(read_rows(file), count + 1)], np.float64)
    if len(ticks) != count or count < 2 or not np.isfinite(ticks).all():
        return None
    seconds: Seconds = (ticks - ticks[0]) * _TICK_S
    gaps = np.diff(seconds)
    return seconds if gaps.min() > 0 and _SOUND_GAP_S[0] < np.median(gaps) < _SOUND_GAP_S[1] else None


def _depth_names(files: Files, count: int) -> dict[int, str]:
    """The picture of each row that has one."""
    matches = filter(None, map(_DEPTH_NAME.fullmatch, files))
    names = {int(match[1] or match[2]): match[0] for match in matches}
    if not names:
        return {}
    # Where neither end shows the numbering, the name does: depth_N counts from 1 and N_depth from 0.
    first = int(0 not in names and (count in names or names[min(names)].startswith("depth")))
    if max(names) - first >= count:
        raise InputError(
            f"there is a {names[max(names)]} but only {count} rows of joints: "
            "the skeleton file is cut short or trimmed, so restore it or give it alone"
        )
    return {number - first: name for number, name in names.items()}


def _with_crop(hand: Hand, files: Files, name: str) -> Hand:
    assert hand.metric is not None
    with files[name]() as file:
        png = file.read(MAX_DEPTH_BYTES + 1)
    check_limit(len(png), MAX_DEPTH_BYTES, f"bytes in {name}", "save it as a plain 16-bit PNG")
    depth = read_depth(io.BytesIO(png), name, DEPTH_SIZE)
    centre = hand.metric.mean(0)
    column, row = axes.dhg_pixels(centre).tolist()
    crop = crop_hand(depth, DEPTH_UNIT_M, (column, row), float(centre[2]), axes.DHG_FOCAL_PX, _VIEW)
    return replace(hand, crop=crop)
