"""A training run, declared in TOML."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from handcue.errors import InputError
from handcue.hand.trace import Signal
from handcue.recognition.manifest import FeatureName, Manifest, Share, Thresholds, confirms
from handcue_training.datasets.take import Kind

SPOTTER, PARTS = "spotter", "parts"
_FINE_TUNING = {
    "steps": 400,
    "learning_rate": 0.002,
    "mix": {"recording": 0.6, "sequence": 0.2, "synthetic": 0.2},
}


class NetworkSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width: PositiveInt
    steps: PositiveInt
    batch: PositiveInt
    """Windows for a member, ticks for the spotter, crops for the part segmenter."""
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 0.1
    dropout: Share = 0.1
    mix: dict[Kind, PositiveFloat]
    """The share of each kind of take."""
    synthetic_takes: NonNegativeInt = 0
    augmentation: NonNegativeFloat = 1.0
    amplitude: tuple[PositiveFloat, PositiveFloat] = (0.5, 1.3)
    """The range by which the wrist's path is scaled."""
    signals: tuple[Signal, ...] = Field(default=("image",), min_length=1)


class SpotterSpec(NetworkSpec):
    dilations: tuple[PositiveInt, ...]
    branches: PositiveInt = 1
    """Networks of this size whose scores are averaged."""
    phase_weight: NonNegativeFloat = 0.12
    """Of each tick's loss for naming the gesture that it is in or after."""
    lateness_cost: float
    """Nats per second. Raising it gives earlier events, and more that waiting would have ruled out."""


class MemberSpec(NetworkSpec):
    features: FeatureName
    network: Literal["mlf_lstm", "conv_attention"] = "mlf_lstm"
    live_share: Share
    """Of windows cut as the spotter would, against whole clips."""
    spoiling: Share = 1.0
    """Scales how often depth crops are given a forearm, or a stereo camera's noise."""
    abstains: bool = False
    """Whether it names only the DHG sequences, and learns its last class for the other takes of `mix`."""
    clip_weight: PositiveFloat
    live_weight: NonNegativeFloat


class PartsSpec(NetworkSpec):
    signals: tuple[Signal, ...] = ("metric", "depth")


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    spotter: SpotterSpec
    members: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], MemberSpec]
    """By name, which is also that of the member's file."""
    parts: PartsSpec | None = None
    thresholds: Thresholds

    @field_validator("members")
    @classmethod
    def _make_a_bundle(cls, members: dict[str, MemberSpec]) -> dict[str, MemberSpec]:
        """`export` would refuse these too, but only after the training."""
        if taken := members.keys() & {SPOTTER, PARTS}:
            raise ValueError(f"give the member {min(taken)} another name")
        if not any(confirms(spec.signals) and spec.live_weight for spec in members.values()):
            raise ValueError("keep one whose only signal is image, with a live_weight above 0")
        return members

    @property
    def networks(self) -> dict[str, SpotterSpec | MemberSpec | PartsSpec]:
        return {SPOTTER: self.spotter, **self.members, **({PARTS: self.parts} if self.parts else {})}

    def with_each(self, changes: Mapping[str, object]) -> Recipe:
        """With these fields changed in every network."""
        changed = {name: spec.model_copy(update=changes) for name, spec in self.networks.items()}
        members = {name: changed.pop(name) for name in self.members}
        return self.model_copy(update={**changed, "members": members})


def fine_tuning_recipe(manifest: Manifest) -> Recipe:
    """A bundle's live networks, trained briefly and mostly on recordings. Its segmenter stays as it is."""
    recipe = Recipe.model_validate(manifest.training["recipe"])
    live = {name: spec for name, spec in recipe.members.items() if spec.live_weight}
    return recipe.model_copy(update={"members": live, PARTS: None}).with_each(_FINE_TUNING)


def load_recipe(path: Path | None) -> Recipe:
    """The recipe in this file, or the one that makes the shipped bundle."""
    return read_toml(path or files("handcue_training") / "recipe.toml", Recipe, "recipe")


def read_toml[Model: BaseModel](path: Traversable, model: type[Model], what: str) -> Model:
    try:
        return model.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        problem = error.errors()[0]
        field, fault = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: correct {field or what}: {fault}") from error
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the {what} {path}: {error}; give a TOML file") from error
