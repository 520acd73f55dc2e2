"""The JSON form of taught gestures, in the store and in an export alike."""

import json
from collections.abc import Iterable
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from handcue.errors import InputError
from handcue.hand.frame import Side
from handcue.hand.skeleton import PALM, palm_size, with_palm
from handcue.limits import MB, check_limit
from handcue.teaching import examples
from handcue.teaching.examples import Example, Kind, Taught, clean_name

FORMAT_VERSION = 1
MAX_DOCUMENT_BYTES = 64 * MB
_CURE = "give a file from `handcue gestures export`"
# In focal lengths: far outside any picture, and far too small to track.
_FARTHEST, _SMALLEST_PALM = 1000, 1e-4

_Joints = Annotated[
    list[Annotated[float, Field(ge=-_FARTHEST, le=_FARTHEST)]], Field(min_length=63, max_length=63)
]


class _Strict(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Example(_Strict):
    side: Side
    t: list[float] = Field(min_length=examples.MIN_EXAMPLE_FRAMES, max_length=examples.MAX_EXAMPLE_FRAMES)
    joints: list[_Joints] = Field(max_length=examples.MAX_EXAMPLE_FRAMES, fail_fast=True)

    @model_validator(mode="after")
    def _timed(self) -> Self:
        if len(self.t) != len(self.joints) or self.t[0] != 0 or sorted(self.t) != self.t:
            raise ValueError("each frame needs its own time, increasing from 0")
        if not examples.MIN_EXAMPLE_S <= self.t[-1] <= examples.MAX_EXAMPLE_S:
            raise ValueError(f"an example lasts from {examples.MIN_EXAMPLE_S} to {examples.MAX_EXAMPLE_S} s")
        if palm_size(self.example().joints).min() < _SMALLEST_PALM:
            raise ValueError("the joints of a frame are all in one place")
        return self

    def example(self) -> Example:
        return Example(self.side, np.array(self.t), with_palm(np.reshape(self.joints, (-1, 21, 3))))


class _Gesture(_Strict):
    name: str
    kind: Kind
    sets_off: tuple[Annotated[str, Field(max_length=200)], ...] = Field((), max_length=200)
    examples: list[_Example] = Field(min_length=1, max_length=examples.MAX_EXAMPLES, fail_fast=True)


class _Version(_Strict):
    format_version: int = Field(ge=1)


class _Document(_Version):
    gestures: list[_Gesture] = Field(max_length=examples.MAX_GESTURES, fail_fast=True)


def dump(gestures: Iterable[Taught]) -> bytes:
    content = [
        {
            "name": gesture.name,
            "kind": gesture.kind,
            "sets_off": gesture.sets_off,
            "examples": [_stored(each) for each in gesture.examples],
        }
        for gesture in gestures
    ]
    return json.dumps({"format_version": FORMAT_VERSION, "gestures": content}, separators=(",", ":")).encode()


def _stored(example: Example) -> dict[str, object]:
    joints = np.delete(example.joints, PALM, 1).reshape(len(example.t), -1).astype(np.float64)
    return {"side": example.side, "t": example.t.round(6).tolist(), "joints": joints.round(6).tolist()}


def load(content: bytes) -> list[Taught]:
    check_limit(len(content), MAX_DOCUMENT_BYTES, "bytes of gestures", "export fewer at a time")
    try:
        # Python's reader also takes what an editor or PowerShell makes of the file: a BOM, or UTF-16.
        fields = json.loads(content)
        if (version := _Version.model_validate(fields).format_version) > FORMAT_VERSION:
            raise InputError(f"it has format version {version}, not {FORMAT_VERSION}: upgrade handcue")
        document = _Document.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "the top level"
        raise InputError(f"it is damaged or of another kind ({field}: {fault['msg']}): {_CURE}") from None
    except ValueError, RecursionError:
        raise InputError(f"it is cut short or not JSON: {_CURE}") from None
    return [
        Taught(
            clean_name(gesture.name),
            gesture.kind,
            tuple(each.example() for each in gesture.examples),
            gesture.sets_off,
        )
        for gesture in document.gestures
    ]
