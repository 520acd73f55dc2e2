"""Recordings: JSON Lines, a header and then a frame a line."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from handcue.errors import InputError
from handcue.hand.axes import FOCAL_PER_LONG_SIDE, MIDDLE_OF_PICTURE
from handcue.hand.frame import Frame, Hand
from handcue.hand.skeleton import PALM, Joints
from handcue.sources.decoder import Decoder
from handcue.sources.messages import FrameMessage, Header, parse
from handcue.sources.text import read_lines

_BATCH_CHARACTERS = 100_000
# A frame is already upright, and no longer knows the size of its picture, so any square will do.
_WRITTEN = Header(layout="mediapipe", width=1000, height=1000)


def read_header(path: Path) -> Header:
    with closing(read_lines(path.open("rb"))) as lines:
        return _header(lines)


def read_recording(path: Path, decoder: Decoder | None = None) -> Iterator[Frame]:
    """The frames, read as they are asked for. By default the file's own header decodes them."""
    with closing(read_lines(path.open("rb"))) as lines:
        header = _header(lines)
        decoder = decoder or Decoder(header)
        batch: list[FrameMessage] = []
        characters = 0
        for number, line in lines:
            if is_end(line):
                break
            try:
                message = parse(FrameMessage, line)
                if decoder.admit(message):
                    batch.append(message)
                characters += len(line)
                if characters > _BATCH_CHARACTERS or message.image is not None:
                    yield from decoder.frames(batch)
                    batch, characters = [], 0
            except InputError as error:
                raise _at_line(number, error) from None
        last = decoder.frames(batch)
        decoder.finish()
        yield from last


def _header(lines: Iterator[tuple[int, str]]) -> Header:
    for number, line in lines:
        try:
            return parse(Header, line)
        except InputError as error:
            raise _at_line(number, error) from None
    raise InputError("the recording is empty: give a header, then a frame a line")


def is_end(line: str) -> bool:
    """A stream saved as it was sent closes with this."""
    return len(line) < 40 and "".join(line.split()) == '{"type":"end"}'


def _at_line(number: int, error: InputError) -> InputError:
    return type(error)(f"line {number}: {error}")


def write_recording(path: Path, frames: Iterable[Frame], subject: str | None = None) -> int:
    """Store frames as they come, and count them. The file is readable after each one."""
    header = _WRITTEN.model_copy(update={"subject": subject})
    count = 0
    with path.open("w", encoding="utf-8", newline="\n", buffering=1) as file:
        file.write(header.model_dump_json(exclude_none=True, exclude={"publish", "turn", "tilt_deg"}) + "\n")
        for frame in frames:
            message = {"t": float(frame.t), "hands": [_stored(hand) for hand in frame.hands]}
            file.write(json.dumps(message, separators=(",", ":")) + "\n")
            count += 1
    return count


def _stored(hand: Hand) -> dict[str, object]:
    to_picture = _WRITTEN.view.to_performer.T
    fields = {
        "side": hand.side,
        "joints": _listed(hand.image @ to_picture * FOCAL_PER_LONG_SIDE + MIDDLE_OF_PICTURE),
        "metric": None if hand.metric is None else _listed(hand.metric @ to_picture),
        "crop": None if hand.crop is None else base64.b64encode(hand.crop.tobytes()).decode(),
    }
    return {name: value for name, value in fields.items() if value is not None}


def _listed(joints: Joints) -> object:
    return np.delete(joints, PALM, 0).astype(np.float64).round(5).tolist()
