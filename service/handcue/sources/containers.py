"""Whether a video file is whole. A decoder plays one that is cut short as far as it goes, and says nothing.

A container is a run of parts that state their own length, so the last must end where the file does.
"""

import mmap
import re
from collections.abc import Callable
from pathlib import Path

type Step = Callable[[mmap.mmap, int], int | None]
"""Where the part at an offset ends. None if it is no such part: some programs append data of their own."""

_MAX_PARTS = 3_000_000
"""Past these a file passes unchecked. The largest upload has fewer, unless they are contrived."""
# Segment, cluster, block and group of blocks.
_MATROSKA_FOOTAGE = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75", b"\xa3", b"\xa0")


def _mp4(file: mmap.mmap, at: int) -> int | None:
    size = int.from_bytes(file[at : at + 4])
    if size == 1:
        size = int.from_bytes(file[at + 8 : at + 16])
    is_footage = file[at + 4 : at + 8] in (b"mdat", b"moov", b"moof")
    return at + size if size >= 8 and (is_footage or at + size <= len(file)) else None


def _avi(file: mmap.mmap, at: int) -> int | None:
    size = int.from_bytes(file[at + 4 : at + 8], "little")
    # A writer that cannot go back leaves the size at its largest.
    return at + 8 + size if file[at : at + 4] == b"RIFF" and size < 0xFFFFFFFF else None


def _matroska(file: mmap.mmap, at: int) -> int | None:
    size_at = at + 9 - file[at].bit_length()
    if size_at - at > 4 or size_at >= len(file) or not file[size_at]:
        return None
    width = 9 - file[size_at].bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(file[size_at : size_at + width]) & unknown
    if size == unknown:  # As a browser records. The parts inside follow.
        return size_at + width
    end = size_at + width + size
    return end if end <= len(file) or file[at:size_at] in _MATROSKA_FOOTAGE else None


def _gif(file: mmap.mmap, at: int) -> int | None:
    if at == 0:
        return 13 + _palette_bytes(file[10])
    if file[at] not in b"!,":
        return None
    at += 2 if file[at] == ord("!") else 11 + _palette_bytes(file[at + 9])
    while file[at]:
        at += 1 + file[at]
    return at + 1


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _ogg(file: mmap.mmap, at: int) -> int | None:
    if file[at : at + 4] != b"OggS":
        return None
    body = at + 27 + file[at + 26]
    return body + sum(file[at + 27 : body])


def _flv(file: mmap.mmap, at: int) -> int | None:
    if at == 0:
        return int.from_bytes(file[5:9]) + 4
    return at + 15 + int.from_bytes(file[at + 1 : at + 4]) if file[at] in (8, 9, 18) else None


def _wmv(file: mmap.mmap, at: int) -> int | None:
    size = int.from_bytes(file[at + 16 : at + 24], "little")
    return at + size if file[at + 1 : at + 4] == b"&\xb2u" and size >= 24 else None


def _mpeg(file: mmap.mmap, at: int) -> int | None:
    if file[at : at + 3] != b"\0\0\x01" or file[at + 3] < 0xBA:
        return None
    if file[at + 3] == 0xBA:
        return at + (14 + (file[at + 13] & 7) if file[at + 4] & 0x40 else 12)
    return at + 6 + int.from_bytes(file[at + 4 : at + 6])


def _transport_stream(file: mmap.mmap, at: int) -> int | None:
    return at + 188 if file[at] == ord("G") else None


_STEPS: dict[bytes, Step] = {
    rb"GIF8[79]a": _gif,
    rb"RIFF....AVI ": _avi,
    rb"\x1aE\xdf\xa3": _matroska,
    rb"OggS": _ogg,
    rb"FLV\x01": _flv,
    rb"0&\xb2u": _wmv,
    rb"\0\0\x01[\xba\xb3]": _mpeg,
    rb"\0...(?:ftyp|moov|mdat|wide|free)": _mp4,
    rb"G@.{186}G": _transport_stream,
}
VIDEO_SIGNATURE = b"|".join(_STEPS)


def is_cut_short(path: Path) -> bool:
    with path.open("rb") as opened:
        start = opened.read(256)
        step = next((step for mark, step in _STEPS.items() if re.match(mark, start, re.DOTALL)), None)
        if step is None:
            return False
        with mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as file:
            return _overruns(file, step)


def _overruns(file: mmap.mmap, step: Step) -> bool:
    at = 0
    for _ in range(_MAX_PARTS):
        try:
            end = step(file, at)
        except IndexError:
            return True
        if end is None:
            return False
        if (at := end) >= len(file):
            # A GIF's last part is followed by a closing byte.
            return at > len(file) or step is _gif
    return False
