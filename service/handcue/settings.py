"""Every setting, declared once. `Options` become flags and query fields; `Settings` also read HANDCUE_*
and the settings file.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from handcue.compute import Device
from handcue.hand.axes import Turn, View
from handcue.hand.frame import Side
from handcue.hand.zone import Zone
from handcue.limits import MAX_SOCKETS
from handcue.settings_file import read_settings_file
from handcue.sources.files import ReadOptions, parse_size
from handcue.sources.layouts import Layout
from handcue.sources.live import CameraSettings, Profile, TrackerName

if TYPE_CHECKING:
    from handcue.recognition.bundle import Bundle
    from handcue.recognition.recognizer import Tuning

Item = TypeVar("Item")
FILE_ONLY: dict[str, Any] = {"flag": False}


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _split_commas(value: object, split: Callable[[str], list[str]] = _items) -> object:
    """From "a,b", or from the ["a,b", "c"] of a repeated query field."""
    parts = [value] if isinstance(value, str) else value
    if not (isinstance(parts, list) and all(isinstance(part, str) for part in parts)):
        return value
    return [item for part in parts for item in split(part)]


def _whole_number(value: object) -> object:
    """A choice of numbers does not take text by itself."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _four_edges(edges: list[float]) -> list[float]:
    if len(edges) != 4:
        raise PydanticCustomError("rectangle", "give LEFT,TOP,RIGHT,BOTTOM, such as 0.5,0,1,1")
    return edges


def _split_sources(value: object) -> object:
    """A comma in the name of a file separates nothing."""
    return _split_commas(value, lambda part: [part] if os.path.lexists(part) else _items(part))


def _split_pairs(value: object) -> object:
    """From "a=b,c=d"."""
    if not isinstance(value, str):
        return value
    pairs = [item.partition("=") for item in _items(value)]
    return {name.strip(): text.strip() for name, _, text in pairs}


# Not `type` statements: those become schemas of their own in OpenAPI, and `get_args` cannot see into them.
Listed = Annotated[list[Item], BeforeValidator(_split_commas)]
Share = Annotated[float, Field(ge=0, le=1)]
Address = Annotated[str, AfterValidator(lambda address: address.lower().rstrip("/"))]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Settings(BaseSettings, Options):
    model_config = SettingsConfigDict(env_prefix="HANDCUE_", env_ignore_empty=True, enable_decoding=False)

    config: Path | None = None
    """A TOML file of settings. Variables and flags win over it."""

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, _FileSource(settings_cls)

    @classmethod
    def known_names(cls) -> set[str]:
        """Of these settings and all that build on them: one file serves every command."""
        return set(cls.model_fields).union(*(kind.known_names() for kind in cls.__subclasses__()))


class _FileSource(PydanticBaseSettingsSource):
    def __call__(self) -> dict[str, Any]:
        given = self.current_state
        if not given.get("config"):
            return {}
        values = read_settings_file(Path(given["config"]), Settings.known_names() - {"config"}, given.keys())
        return {name: value for name, value in values.items() if name in self.settings_cls.model_fields}

    def get_field_value(self, field: object, field_name: str) -> tuple[Any, str, bool]:
        return self().get(field_name), field_name, False


class ZoneOptions(Options):
    near_m: float = Zone.near_m
    """Nearer hands do not count. Needs depth."""
    far_m: float = Zone.far_m
    """Farther hands do not count. Without depth, distance is guessed from size."""
    rectangle: Annotated[Listed[float], AfterValidator(_four_edges)] = Field(
        default=[*Zone.rectangle], examples=[[0, 0, 1, 1]]
    )
    """Only hands in LEFT,TOP,RIGHT,BOTTOM count: shares of the upright picture, seen as in a mirror."""

    def zone(self) -> Zone:
        left, top, right, bottom = self.rectangle
        return Zone(self.near_m, self.far_m, (left, top, right, bottom))


class PoseOptions(Options):
    poses: bool = False
    """Also report fist, open_palm, pointing_up, thumb_up, thumb_down, victory and i_love_you."""


class TuningOptions(PoseOptions, ZoneOptions):
    sensitivity: Share = 0.5
    """From 0 to 1. Higher finds fainter gestures, and lets more false events through."""
    labels: Listed[str] = Field(default=[], examples=[["swipe_left", "swipe_right"]])
    """Report only these gestures, separated by commas."""

    def tuning(self) -> Tuning:
        from handcue.recognition.recognizer import Tuning

        return Tuning(self.sensitivity, self.labels or None, self.zone(), self.poses)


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
    layout: Layout | None = Field(default=None, examples=["mediapipe"])
    """The axes of a bare table or array."""
    side: Side | None = None
    """The performer's own hand, in a file."""
    size: str | None = Field(default=None, examples=["1280x720"])
    """WIDTHxHEIGHT of the picture that a table of MediaPipe landmarks came from."""
    fps: float = ReadOptions.fps
    """The frame rate of a table that has no times."""
    tracker: TrackerName = CameraSettings.tracker
    """What finds hands in pictures. mediapipe is the slower reference."""

    def reading(self, hand_models: Path | None, zone: Zone, device: Device = "cpu") -> ReadOptions:
        return ReadOptions(
            layout=self.layout,
            side=self.side,
            size=parse_size(self.size) if self.size else None,
            fps=self.fps,
            camera=CameraSettings(
                view=self.view(), zone=zone, hand_models=hand_models, tracker=self.tracker, device=device
            ),
        )


class HandModelSettings(Settings):
    hand_models: Path | None = None
    """A folder filled by `handcue fetch-models`. By default they are fetched on first need."""


class ModelSettings(HandModelSettings):
    model: Path | None = None
    """The folder of a bundle to use in place of the shipped one."""
    device: Device = "auto"
    """Where the networks run. cuda fails rather than falls back."""

    def load_bundle(self) -> Bundle:
        from handcue.recognition.bundle import Bundle

        return Bundle.load(self.model, self.device)


class SpotSettings(ModelSettings, TuningOptions):
    pass


class RealSenseOptions(Options):
    serial: str | None = None
    """The RealSense to use, if several are attached."""
    profile: str | None = None
    """WIDTHxHEIGHT@FPS of the colour picture. By default a wide view at 30 fps."""
    exposure_ms: float | None = Field(default=None, gt=0)
    """A RealSense's colour exposure. By default automatic."""

    def camera(self, base: CameraSettings) -> CameraSettings:
        profile = Profile.parse(self.profile) if self.profile else None
        return replace(base, profile=profile, exposure_ms=self.exposure_ms)


class RealSenseSettings(Settings, RealSenseOptions):
    pass


class CameraOptions(InputOptions, TuningOptions, RealSenseOptions):
    """What may differ between the cameras of one service."""

    model_config = ConfigDict(extra="forbid")


class PerCameraSettings(Settings):
    cameras: dict[str, CameraOptions] = Field(default={}, json_schema_extra=FILE_ONLY)
    """What differs for one source, by the name that `source` gives it."""

    def for_source(self, name: str) -> Self:
        own = self.cameras.get(name)
        return self.model_copy(update=own.model_dump(exclude_unset=True)) if own else self


class OutputSettings(Settings):
    mqtt: SecretStr | None = None
    """A broker to publish to: mqtt://[USER:PASSWORD@]HOST[:PORT], or mqtts:// for TLS."""
    mqtt_topic: str = "handcue"
    """What every topic starts with."""
    mqtt_name: str | None = None
    """This service's name in topics and in Home Assistant. By default HOSTNAME-PORT."""
    mqtt_discovery: str = "homeassistant"
    """Home Assistant's discovery prefix, or none."""
    osc: str | None = None
    """HOST:PORT to send OSC to, over UDP."""
    osc_hands: bool = False
    """Also send each hand's pointer and pinch over OSC."""
    keys: Annotated[dict[str, str], BeforeValidator(_split_pairs)] = Field(default={})
    """Keys that gestures before a local camera press, such as swipe_left=right,tap=ctrl+p."""


class ServiceSettings(PerCameraSettings, OutputSettings, SpotSettings, InputOptions, RealSenseSettings):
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
    trust_origins: Listed[Address] = Field(default=[])
    """Pages that may also change things, as the service's own may."""
    max_connections: int = Field(default=MAX_SOCKETS, ge=1, le=100_000)
    """How many WebSockets may be open at once."""

    def tracking(self, view: View, zone: Zone) -> CameraSettings:
        """For the pictures of a client."""
        return replace(self.reading(self.hand_models, zone, self.device).camera, view=view)


class SourceSettings(Settings):
    source: Annotated[list[str], BeforeValidator(_split_sources)] = Field(default=["realsense"], min_length=1)
    """realsense[:SERIAL], webcam[:N], synthetic, the path of a file to replay, or none. May be several."""
    speed: float = Field(default=1.0, gt=0)
    """How many times faster than real time a file is replayed."""
