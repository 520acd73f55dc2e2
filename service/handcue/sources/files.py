"""The one way in for anything on disk: tell what kind of file it is, and read its frames."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from handcue.errors import InputError
from handcue.hand.frame import Frame, Side
from handcue.limits import MAX_FRAMES, MAX_TABLE_BYTES, check_limit
from handcue.sources import dhg
from handcue.sources.containers import VIDEO_SIGNATURE
from handcue.sources.decoder import Decoder
from handcue.sources.layouts import HandReader, Layout, looks_like_dhg, option
from handcue.sources.live import CameraSettings
from handcue.sources.recording import read_header, read_recording
from handcue.sources.tables import DEFAULT_FPS, Table, read_array, read_table, to_frames
from handcue.sources.text import read_lines

_SIGNATURES = {
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "array": rb"\x93NUMPY",
    "realsense": rb"#ROSBAG|SQLite format 3\0",
    "video": VIDEO_SIGNATURE,
}


@dataclass(frozen=True)
class ReadOptions:
    """What a file may not say about itself. Whatever a recording's header states wins."""

    layout: Layout | None = None
    side: Side | None = None
    """The performer's own hand. It overrules the file and the tracker."""
    size: tuple[int, int] | None = None
    """Width and height of the picture that `mediapipe` landmarks came from."""
    fps: float = DEFAULT_FPS
    """For tables without times."""
    camera: CameraSettings = field(default_factory=CameraSettings)

    def __post_init__(self) -> None:
        if not 1 <= self.fps <= 1000:
            raise InputError(f"{option('fps')} must be from 1 to 1000, not {self.fps}")
        if self.size and not all(0 < side < 100_000 for side in self.size):
            raise InputError(f"{option('size')} must be the picture's size in pixels, such as 1280x720")


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX\u00d7]\s*(\d{1,5})\s*", text)
    if not match:
        raise InputError(f"{option('size')} must be WIDTHxHEIGHT, such as 1280x720, not {text[:20]!r}")
    return int(match[1]), int(match[2])


def read_frames(path: Path, options: ReadOptions = ReadOptions(), name: str | None = None) -> Iterator[Frame]:
    """The frames of a file or sequence folder. Its content decides how it is read.

    `name` is an upload's original name. Faults raise `InputError`, possibly after some frames.
    """
    try:
        for count, frame in enumerate(_frames(path, options, name or path.name), 1):
            check_limit(count, MAX_FRAMES, "frames in a file")
            if options.side:
                yield replace(frame, hands=tuple(replace(hand, side=options.side) for hand in frame.hands))
            else:
                yield frame
    except OSError as error:
        raise InputError(f"cannot read {name or path}: {error.strerror or error}; check the path") from None


def _frames(path: Path, options: ReadOptions, name: str) -> Iterable[Frame]:
    match _kind(path):
        case "video":
            from handcue.sources.video import read_video

            frames: Iterable[Frame] = read_video(path, options.camera)
        case "realsense":
            from handcue.sources.realsense import read_playback

            return read_playback(path, options.camera)
        case "recording":
            frames = _recording_frames(path, options.camera)
        case "folder":
            frames = dhg.read_sequence(path, fps=options.fps)
        case "zip":
            frames = dhg.read_zip(path, fps=options.fps)
        case "array":
            frames = _table_frames(read_array(path), options, name)
        case _:
            check_limit(path.stat().st_size, MAX_TABLE_BYTES, "bytes in a table")
            frames = _table_frames(read_table(path.open("rb")), options, name)
    return _two_or_more(frames)


def _kind(path: Path) -> str:
    if path.is_dir():
        return "folder"
    with path.open("rb") as file:
        start = file.read(256)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    with closing(read_lines(path.open("rb"))) as lines:
        first = next((line for _, line in lines if not line.startswith(("#", "//", "```"))), "")
    if not first:
        raise InputError("the file is empty: give a recording, skeleton table, sequence or video")
    if re.search(r"[\0-\x08\x0e-\x19]", first) or first.startswith("\ufffdPNG"):
        raise InputError(
            "this kind of file cannot be read: give a recording, a skeleton table (text or .npy), "
            "a zip of a sequence, a video, or a RealSense .bag or .db3"
        )
    return "recording" if first.lstrip().startswith(("{", "[")) else "table"


def _recording_frames(path: Path, camera: CameraSettings) -> Iterator[Frame]:
    header = read_header(path).completed_by(camera.view)
    if header.layout != "image":
        yield from read_recording(path, Decoder(header, zone=camera.zone))
        return
    from handcue.tracking.tracker import HandTracker

    with closing(HandTracker(replace(camera, view=header.view))) as tracker:
        yield from read_recording(path, Decoder(header, tracker.update))


def _table_frames(table: Table, options: ReadOptions, name: str) -> list[Frame]:
    layout = options.layout or ("dhg" if re.split(r"[/\\]", name.lower())[-1] in dhg.SKELETON_NAMES else None)
    if layout is None:
        raise InputError(
            "a table does not say which way its axes run, and a guess could swap left and right: "
            f"give {option('layout')} as mediapipe, camera or dhg"
        )
    if layout == "camera" and looks_like_dhg(table.joints):
        raise InputError(
            f"these 22 joints look like DHG's, which are mirrored: give {option('layout')} as dhg, "
            "or if they are a camera's, leave out the palm joint"
        )
    side: Side | None = "right" if layout == "dhg" else None
    reader = HandReader(layout, options.size, options.camera.view, options.camera.zone)
    return to_frames(table, reader, side, options.fps)


def _two_or_more(frames: Iterable[Frame]) -> Iterator[Frame]:
    count = 0
    for count, frame in enumerate(frames, 1):  # noqa: B007
        yield frame
    if count < 2:
        held = "only one frame" if count else "no frame"
        raise InputError(
            f"there is {held}, and a gesture is a motion: give all its frames, each with its own time"
        )
