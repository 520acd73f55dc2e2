"""A bundle's manifest.json."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from handcue.hand.trace import Signal
from handcue.recognition.features import FEATURES
from handcue.recognition.papers.streams import STREAMS

FORMAT_VERSION = 1
Share = Annotated[float, Field(ge=0, le=1)]


def _known(features: str) -> str:
    if features not in FEATURES:
        raise ValueError(f"choose from {', '.join(FEATURES)}")
    return features


FeatureName = Annotated[str, AfterValidator(_known)]


def confirms(signals: tuple[Signal, ...]) -> bool:
    """Whether such a member has a say in if there is a gesture at all. One that needs depth only labels."""
    return signals == ("image",)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Label(_Frozen):
    name: str
    mirror: str
    """What a left hand is doing when its reflection does this."""
    fingers: bool
    """Whether it is told apart as made with one finger or the whole hand."""


class Network(_Frozen):
    file: str = Field(pattern=r"^[\w-]+\.onnx$")
    sha256: str


class Member(Network):
    name: str
    signals: tuple[Signal, ...] = Field(min_length=1)
    features: str
    """One of `FEATURES`, or names of `STREAMS` joined by "+"."""
    clip_weight: float = Field(gt=0)
    live_weight: float = Field(ge=0)

    @model_validator(mode="after")
    def _can_be_fed(self) -> Self:
        names = self.features.split("+")
        if not all(name in STREAMS and STREAMS[name].signal in self.signals for name in names):
            _known(self.features)
        return self

    @property
    def confirms(self) -> bool:
        return confirms(self.signals)


class Segmenter(Network):
    normalisation: Literal["mlf_depth", "hsfe_depth"] | None = None
    """The one of `STREAMS` that its crops go through first."""


class Thresholds(_Frozen):
    candidate: Share
    """The spotter's score from which the ensemble is asked."""
    fire: Share
    """The fused score from which an event is sent, at the default sensitivity."""
    spotter_share: Share
    """The spotter's part in the fused score; the confirming members have the rest."""


class Calibration(_Frozen):
    clip_temperature: float = Field(default=1.0, gt=0)
    live_slope: float = 1.0
    live_bias: float = 0.0
    """An event's confidence is sigmoid(live_slope * logit(fused score) + live_bias)."""


class Manifest(_Frozen):
    format_version: int
    labels: tuple[Label, ...] = Field(min_length=1)
    spotter: Network
    members: tuple[Member, ...]
    parts: Segmenter | None = None
    thresholds: Thresholds
    calibration: Calibration
    training: dict[str, Any]
    """The recipe, seed and data that made the bundle."""
    scores: dict[str, Any] = {}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not {label.mirror for label in self.labels} <= {label.name for label in self.labels}:
            raise ValueError("a label's mirror is not among the labels")
        if not any(member.confirms and member.live_weight for member in self.members):
            raise ValueError("no live member works on image-plane joints alone")
        return self
