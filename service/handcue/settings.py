"""Every setting, declared once. `Options` become flags and query fields; `Settings` also read HANDCUE_*."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from handcue.hand.axes import Turn, View
from handcue.hand.frame import Side
from handcue.hand.zone import Zone
from handcue.sources.files import ReadOptions, parse_size
from handcue.sources.layouts import Layout
from handcue.sources.live import CameraSettings, Profile, TrackerName

if TYPE_CHECKING:
    from handcue.recognition.bundle import Bundle
    from handcue.recognition.recognizer import Tuning

Item = TypeVar("Item")


def _split_commas(value: object) -> object:
    """From "a,b", or from the ["a,b", "c"] of a repeated query field."""
    parts = [value] if isinstance(value, str) else value
    if not (isinstance(parts, list) and all(isinstance(part, str) for part in parts)):
        return value
    return [item.strip() for part in parts for item in part.split(",") if item.strip()]


def _whole_number(value: object) -> object:
    """A choice of numbers does not take text by itself."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _four_edges(edges: list[float]) -> list[float]:
    if len(edges) != 4:
        raise PydanticCustomError("rectangle", "give LEFT,TOP,RIGHT,BOTTOM, such as 0.5,0,1,1")
    return edges


Listed = Annotated[list[Item], BeforeValidator(_split_commas)]
Share = Annotated[float, Field(ge=0, le=1)]
Address = Annotated[str, AfterValidator(lambda address: address.lower().rstrip("/"))]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Settings(BaseSettings, Options):
    model_config = SettingsConfigDict(env_prefix="HANDCUE_", env_ignore_empty=True, enable_decoding=False)


class ZoneOptions(Options):
    near_m: float = Zone.near_m
    """Nearer hands do not count. Needs depth."""
    far_m: float = Zone.far_m
    """Farther hands do not count. Without depth, distance is guessed from size."""
    rectangle: Annotated[Listed[float], AfterValidator(_four_edges)] = Field(default=[*Zone.rectangle])
    """Only hands in LEFT,TOP,RIGHT,BOTTOM count: shares of the upright picture, seen as in a mirror."""

    def zone(self) -> Zone:
        left, top, right, bottom = self.rectangle
        return Zone(self.near_m, self.far_m, (left, top, right, bottom))


class TuningOptions(ZoneOptions):
    sensitivity: Share = 0.5
    """From 0 to 1. Higher finds fainter gestures, and lets more false events through."""
    labels: Listed[str] = Field(default=[])
    """Report only these gestures, separated by commas."""

    def tuning(self) -> "Tuning":
        from handcue.recognition.recognizer import Tuning

        return Tuning(self.sensitivity, self.labels or None, self.zone())


class ViewOptions(Options):
    mirrored: bool = False
    """The picture is a selfie view."""
    turn: Annotated[Turn, BeforeValidator(_whole_number)] = 0
    """Degrees that the picture must be turned clockwise to stand upright."""
    tilt_deg: float = Field(default=0.0, ge=-90, le=90)
    """How far the camera points above the horizontal; negative if it looks down."""

    def view(self) -> View:
        return View(self.mirrored, self.turn, self.tilt_deg)


class InputOptions(ViewOptions):
    layout: Layout | None = None
    """The axes of a bare table or array."""
    side: Side | None = None
    """The performer's own hand, in a file."""
    size: str | None = None
    """WIDTHxHEIGHT of the picture that a table of MediaPipe landmarks came from."""
    fps: float = ReadOptions.fps
    """The frame rate of a table that has no times."""
    tracker: TrackerName = CameraSettings.tracker
    """What finds hands in pictures. mediapipe is the slower reference."""

    def reading(self, hand_models: Path | None, zone: Zone) -> ReadOptions:
        return ReadOptions(
            layout=self.layout,
            side=self.side,
            size=parse_size(self.size) if self.size else None,
            fps=self.fps,
            camera=CameraSettings(view=self.view(), zone=zone, hand_models=hand_models, tracker=self.tracker),
        )


class HandModelSettings(Settings):
    hand_models: Path | None = None
    """A folder filled by `handcue fetch-models`. By default they are fetched on first need."""


class ModelSettings(HandModelSettings):
    model: Path | None = None
    """The folder of a bundle to use in place of the shipped one."""
    device: Literal["auto", "cuda", "cpu"] = "auto"
    """Where the networks run. cuda fails rather than falls back."""

    def load_bundle(self) -> "Bundle":
        from handcue.recognition.bundle import Bundle

        return Bundle.load(self.model, self.device)


class SpotSettings(ModelSettings, TuningOptions):
    pass


class RealSenseSettings(Settings):
    serial: str | None = None
    """The RealSense to use, if several are attached."""
    profile: str | None = None
    """WIDTHxHEIGHT@FPS of the colour picture. By default a wide view at 30 fps."""
    exposure_ms: float | None = Field(default=None, gt=0)
    """A RealSense's colour exposure. By default automatic."""

    def camera(self, base: CameraSettings) -> CameraSettings:
        profile = Profile.parse(self.profile) if self.profile else None
        return replace(base, profile=profile, exposure_ms=self.exposure_ms)


class ServiceSettings(SpotSettings, InputOptions, RealSenseSettings):
    host: str = "localhost"
    """The address to listen on. Any but a loopback address needs a token."""
    port: int = Field(default=8722, ge=0, le=65535)
    """0 takes a free one."""
    token: SecretStr | None = None
    """What clients must present. Prefer the variable: other users can read a command line."""
    allow_origins: Listed[Address] = Field(default=[])
    """Websites whose pages may connect, such as https://example.com. Pages on loopback always may."""
    allow_hosts: Listed[Address] = Field(default=[])
    """Names by which a service without a token may be reached, such as a proxy's."""


class SourceSettings(Settings):
    source: str = "realsense"
    """realsense[:SERIAL], webcam[:N], synthetic, the path of a file to replay, or none."""
    speed: float = Field(default=1.0, gt=0)
    """How many times faster than real time a file is replayed."""
