"""The sizes and schedules of the papers' networks, declared in TOML."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from handcue.errors import InputError
from handcue.recognition.papers.streams import STREAMS
from handcue_training.recipe import read_toml

PRESETS = ("cpu", "full")
Name = Annotated[str, Field(pattern=r"^[\w-]+$")]
Dropout = Annotated[float, Field(ge=0, lt=1)]


class Trained(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    steps: tuple[PositiveInt, NonNegativeInt]
    """Of Adam, then of SGD."""
    batch: int = Field(default=32, ge=2)
    adam_rate: PositiveFloat = 0.001
    sgd_rates: tuple[PositiveFloat, PositiveFloat] = (0.004, 0.0001)
    """The first and the last, with a cosine between."""


class SegmenterSpec(Trained):
    network: Literal["unet", "segnet"] = "unet"
    backbone: Literal["vgg16", "mobilenet_v2", "se_resnext50"]
    width: PositiveFloat = 1.0
    """A factor on the backbone's channels."""
    most_repeats: PositiveInt = 6
    """Of a residual block in one stage. 6 leaves none out."""
    blocks: int = Field(default=5, ge=1, le=5)
    """How many of VGG16's a SegNet keeps. A small crop leaves the last ones nothing to learn."""
    pretrained: str | None = None
    """A Hugging Face repository with timm's model.safetensors, or such a file."""
    side: int = Field(default=40, ge=16)
    """Crops are resized to this many pixels."""
    middle: PositiveInt = 512
    decoder: PositiveInt = 16
    grid: PositiveInt = 2
    """The feature vector of a hand that is cut out averages each map over this many cells a side."""
    examples: PositiveInt
    """Half are rendered, and half are real crops labelled from the skeleton."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.network == "segnet" and self.backbone != "vgg16":
            raise ValueError("a segnet's backbone is vgg16")
        if self.network == "unet" and self.blocks != 5:
            raise ValueError("a unet has all 5 blocks")
        if self.side < 2**self.blocks:
            raise ValueError(f"{self.blocks} blocks need a side of {2**self.blocks} or more")
        if self.pretrained and (self.width != 1 or self.most_repeats < 6):
            raise ValueError("pretrained weights need the whole backbone: leave out width and most_repeats")
        return self

    @property
    def normalisation(self) -> Literal["mlf_depth", "hsfe_depth"]:
        return "mlf_depth" if self.network == "unet" else "hsfe_depth"


class ClassifierSpec(Trained):
    inputs: tuple[str, ...] = Field(min_length=1)
    """Names of streams."""
    segmenter: str | None = None
    """The one whose encoder reads the depth."""
    tune_encoder: bool = False
    """If not, its features are computed once and kept."""
    in_frame: bool = False
    """The hand keeps its place, size and distance in the camera's frame. If not, it is cut out."""
    start: str | None = None
    """An earlier classifier of the same layers, pyramids apart, whose weights this one starts from."""
    warp: tuple[float, float, float] = (45, 0.05, 0.1)
    """For a tuned encoder: the most that a clip's depth is turned (degrees), moved and scaled (shares)."""
    vary_joints: float = Field(default=0.0, ge=0)
    """The strength of the recipes' variation of a hand's build, angle and path. The papers have none."""
    point_net: list[PositiveInt] = []
    t_nets: list[Annotated[int, Field(ge=4)]] = []
    """The layers of a PointNet and of its two T-Nets, if the joints go through one."""
    stride: PositiveInt = 1
    """2 takes every second frame."""
    projection: PositiveInt | None = None
    """The first input's features are mapped linearly to this many, which makes the first LSTM cheaper."""
    sequence: Literal["mlf_lstm", "lstm", "two_lstms"] = "mlf_lstm"
    width: int = Field(ge=4)
    conv1d: list[PositiveInt] = []
    conv2d: list[PositiveInt] = []
    dense: PositiveInt
    dropout: Dropout
    input_dropout: Dropout = 0.0

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not set(self.inputs) <= STREAMS.keys():
            raise ValueError(f"choose inputs from {', '.join(STREAMS)}")
        if len({STREAMS[name].times for name in self.inputs}) > 1:
            raise ValueError("the inputs differ in length: take them from one paper")
        if any(STREAMS[name].signal == "depth" for name in self.inputs) != bool(self.segmenter):
            raise ValueError("name a segmenter if an input is depth, and only then")
        if self.in_frame and not (self.segmenter and self.tune_encoder):
            raise ValueError("in_frame needs a segmenter and tune_encoder")
        joints = {"mlf_points", "mlf_world_points", "unturned_points", "hsfe_skeleton"}
        if self.point_net and not (self.t_nets and set(self.inputs) <= joints):
            raise ValueError(f"a point_net needs t_nets, and inputs among {', '.join(sorted(joints))}")
        return self

    @property
    def centres(self) -> str:
        """The stream that says where this paper's crops were taken."""
        return "mlf_centre" if "mlf_depth" in self.inputs else "hsfe_centre"

    @property
    def strides(self) -> dict[str, int]:
        """Of every stream that the network reads."""
        return dict.fromkeys([*self.inputs, *[self.centres] * self.in_frame], self.stride)

    @property
    def layers(self) -> dict[str, Any]:
        return self.model_dump(
            exclude={
                *Trained.model_fields,
                "tune_encoder",
                "start",
                "warp",
                "vary_joints",
                "conv1d",
                "conv2d",
                "dropout",
                "input_dropout",
            }
        )


class FusionSpec(Trained):
    members: tuple[str, str]
    dense: PositiveInt
    dropout: Dropout
    joint_share: PositiveFloat | None = None
    """HSFE's third lambda, for joint fine-tuning; the first two are 1. Without it the fusion is early."""


class Preset(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    segmenters: dict[Name, SegmenterSpec]
    classifiers: dict[Name, ClassifierSpec]
    fusions: dict[Name, FusionSpec]

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, content: dict[str, Any]) -> dict[str, Any]:
        """`like = "NAME"` takes whatever an entry leaves out from an earlier one of its section."""
        for section in content.values():
            for name, entry in section.items() if isinstance(section, dict) else ():
                if isinstance(entry, dict) and "like" in entry:
                    like, earlier = entry.pop("like"), list(section)[: list(section).index(name)]
                    if like not in earlier or not isinstance(section[like], dict):
                        raise ValueError(f"{name} is like {like!r}, which is no earlier entry")
                    section[name] = section[like] | entry
        return content

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if len({*self.segmenters, *self.classifiers, *self.fusions}) < sum(len(part) for _, part in self):
            raise ValueError("give every network a name of its own")
        for name, spec in self.classifiers.items():
            segmenter = self.segmenters.get(spec.segmenter or "")
            if spec.segmenter and not (segmenter and segmenter.normalisation in spec.inputs):
                raise ValueError(
                    f"{name} needs a listed segmenter: a unet for mlf_depth, a segnet for hsfe_depth"
                )
            earlier = list(self.classifiers)[: list(self.classifiers).index(name)]
            if spec.start and not (
                spec.start in earlier and self.classifiers[spec.start].layers == spec.layers
            ):
                raise ValueError(f"{name} must start from an earlier classifier with the same layers")
        for name, fusion in self.fusions.items():
            if not set(fusion.members) <= self.classifiers.keys():
                raise ValueError(f"{name} needs members among the classifiers")
            first, second = (set(self.classifiers[member].strides) for member in fusion.members)
            if first & second:
                raise ValueError(f"the members of {name} must have different inputs")
        return self

    def strides_in(self, name: str) -> dict[str, int]:
        return {stream: step for spec in self.classifiers_in(name) for stream, step in spec.strides.items()}

    def classifiers_in(self, name: str) -> list[ClassifierSpec]:
        """A classifier itself, or a fusion's members."""
        return [
            self.classifiers[each]
            for each in (self.fusions[name].members if name in self.fusions else [name])
        ]


def load_preset(name: str) -> Preset:
    """One of `PRESETS`, or a file."""
    if name not in PRESETS and not Path(name).is_file():
        raise InputError(f"there is no preset {name!r}: give {', '.join(PRESETS)} or a TOML file")
    return read_toml(files(__package__) / f"{name}.toml" if name in PRESETS else Path(name), Preset, "preset")
