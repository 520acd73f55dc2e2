"""Presses keys on this machine for the gestures that its own cameras see."""

import importlib
import logging
from collections.abc import Collection, Mapping
from typing import Any

from handcue.errors import HandcueError, InputError
from handcue.server.messages import Broadcast, GestureMessage

log = logging.getLogger(__name__)

# Never a stream, whose sender could then type here, nor a replay or the synthetic hand.
LOCAL_CAMERAS = ("realsense", "webcam")
# The same gesture from another camera this soon is the same movement.
_ECHO_S = 0.5


class Keys:
    name = "keys"
    types: Collection[str] = ("gesture",)

    def __init__(self, bindings: Mapping[str, str], labels: Collection[str]) -> None:
        keyboard = _keyboard()
        self._chords = {label: _chord(keyboard, label, text) for label, text in bindings.items()}
        self._controller = keyboard.Controller()
        self._last: GestureMessage | None = None
        for label in bindings.keys() - labels:
            log.warning("--keys: no gesture is named %r now; there are %s", label, ", ".join(labels))

    def start(self) -> None:
        log.info("These gestures press keys: %s", ", ".join(self._chords))

    def send(self, message: Broadcast) -> None:
        if not isinstance(message, GestureMessage) or message.source.partition(":")[0] not in LOCAL_CAMERAS:
            return
        if message.label in self._chords and not self._is_echo(message):
            self._last = message
            *held, last = self._chords[message.label]
            with self._controller.pressed(*held):
                self._controller.tap(last)

    def close(self) -> None:
        """No key is ever left down."""

    def _is_echo(self, gesture: GestureMessage) -> bool:
        last = self._last
        if last is None or last.label != gesture.label or last.source == gesture.source:
            return False
        return abs(gesture.time - last.time) < _ECHO_S


def _keyboard() -> Any:
    try:
        return importlib.import_module("pynput.keyboard")
    except ModuleNotFoundError as error:
        raise HandcueError("--keys needs a library: run `pip install pynput`") from error
    except ImportError as error:
        raise HandcueError(
            "--keys needs a desktop: start handcue in one, with DISPLAY set on Linux"
        ) from error


def _chord(keyboard: Any, label: str, text: str) -> list[Any]:
    """From "ctrl+shift+t"."""
    named = {**keyboard.Key.__members__, "plus": "+", "comma": ","}
    parts = [part.strip().lower() for part in text.split("+")]
    if not all(part in named or (len(part) == 1 and part.isprintable()) for part in parts):
        raise InputError(
            f"--keys: {text!r} for {label!r} is no key: join characters or these with +: {', '.join(named)}"
        )
    return [named.get(part, part) for part in parts]
