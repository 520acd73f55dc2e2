"""The messages of a recording and of `/v1/stream`: a header, then frames."""

from dataclasses import asdict
from typing import Annotated, Literal, Self

from pydantic import (
    Base64Bytes,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from handcue.errors import InputError, LimitError
from handcue.hand import axes
from handcue.hand.crop import CROP_PX
from handcue.hand.frame import Side
from handcue.limits import MAX_HANDS
from handcue.sources.layouts import Layout

VERSION = 1


def _lower(word: object) -> object:
    """MediaPipe says "Right"."""
    return (word.strip().lower() or None) if isinstance(word, str) else word


def _without_url_prefix(picture: object) -> object:
    """A canvas gives "data:image/jpeg;base64,..."."""
    return picture.rpartition(",")[2] if isinstance(picture, str) else picture


# JavaScript writes NaN as null.
Points = Annotated[
    list[tuple[float | None, float | None, float | None]], Field(min_length=21, max_length=22, fail_fast=True)
]
OptionalSide = Annotated[Side | None, BeforeValidator(_lower)]


class Header(BaseModel):
    """The first message. With the layout `image`, frames carry pictures and no joints."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    version: int = Field(default=VERSION, ge=1)
    layout: Annotated[Literal[Layout, "image"], BeforeValidator(_lower)]
    width: int | None = Field(default=None, gt=0, lt=100_000)
    height: int | None = Field(default=None, gt=0, lt=100_000)
    mirrored: bool = False
    turn: axes.Turn = 0
    tilt_deg: float = Field(default=0.0, ge=-90, le=90)
    side: OptionalSide = None
    subject: str | None = None
    publish: bool = False

    @field_validator("version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version > VERSION:
            raise ValueError(f"{version} is newer than this handcue reads ({VERSION}): upgrade handcue")
        return version

    @model_validator(mode="after")
    def _has_size(self) -> Self:
        if self.layout == "mediapipe" and not self.size:
            raise ValueError("the mediapipe layout needs the picture's width and height: add them")
        return self

    @property
    def size(self) -> tuple[int, int] | None:
        return (self.width, self.height) if self.width and self.height else None

    @property
    def view(self) -> axes.View:
        return axes.View(self.mirrored, self.turn, self.tilt_deg)

    def completed_by(self, view: axes.View) -> Self:
        """With this view's fields in place of those that the header leaves out."""
        return self.model_copy(update=asdict(view) | self.model_dump(exclude_unset=True))


class HandMessage(BaseModel):
    side: OptionalSide = None
    joints: Points
    """In the header's layout."""
    metric: Points | None = None
    """Beside `mediapipe` joints: the same joints in the `camera` layout."""
    crop: Base64Bytes | None = None
    """The bytes of a `Crop`, row by row."""

    @field_validator("crop")
    @classmethod
    def _is_whole(cls, crop: bytes | None) -> bytes | None:
        if crop is not None and len(crop) != CROP_PX**2:
            raise ValueError(f"give {CROP_PX}x{CROP_PX} bytes in base64, not {len(crop)}")
        return crop


class FrameMessage(BaseModel):
    t: float = Field(gt=-1e19, lt=1e19, allow_inf_nan=False)
    hands: Annotated[list[HandMessage], Field(max_length=MAX_HANDS, fail_fast=True)] | None = None
    image: Annotated[Base64Bytes | None, BeforeValidator(_without_url_prefix)] = None
    """A JPEG or PNG picture, in place of `hands`."""

    @model_validator(mode="after")
    def _has_hands_or_image(self) -> Self:
        if (self.hands is None) == (self.image is None):
            raise ValueError("a frame needs hands ([] when none is in view) or image, and not both")
        return self


def parse[Message: BaseModel](model: type[Message], message: str | bytes) -> Message:
    """One JSON message as a `Header` or a `FrameMessage`. The error names the field."""
    try:
        return model.model_validate_json(message)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
    field, fault = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    if "recursion limit" in fault:
        raise LimitError("over the limit of 200 levels of nesting: give a header, then a frame a line")
    if first["type"] == "too_long" and field == "hands":
        raise LimitError(f"hands: over the limit of {MAX_HANDS} in a frame: give the nearest ones")
    if first["type"] in ("json_invalid", "model_type") and not field:
        raise InputError(
            f"cut short or not JSON ({fault.replace('line 1 ', '')}): give one whole object a line"
        )
    if first["type"] == "missing" and field == "layout":
        fault = 'start with a header, such as {"layout": "camera"}'
    raise InputError(f"{field}: {fault}" if field else fault)
