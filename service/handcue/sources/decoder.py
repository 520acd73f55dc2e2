"""From messages to frames. Files and `/v1/stream` share it, so they accept the same input."""

import io
import math
from collections.abc import Callable
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from handcue.errors import InputError
from handcue.hand.crop import CROP_PX
from handcue.hand.frame import Frame, Hand
from handcue.hand.zone import Zone
from handcue.sources.layouts import HandReader
from handcue.sources.messages import FrameMessage, HandMessage, Header, Points
from handcue.sources.pictures import read_colour

type Track = Callable[[float, NDArray[np.uint8]], Frame]
"""Finds the hands in an RGB picture taken at a time."""

# A hand that keeps being seen this rarely is stamped in milliseconds or less.
SLOW_GAP_S, SLOW_FRAMES = 4.0, 5


class Decoder:
    """Decodes the messages that follow one header. It stays usable after it refuses one."""

    def __init__(self, header: Header, track: Track | None = None, zone: Zone | None = None) -> None:
        self._header, self._track = header, track
        layout = "camera" if header.layout == "image" else header.layout
        self._joints = HandReader(layout, header.size, header.view, zone)
        self._metric = HandReader("camera", None, header.view)
        self._last_t = -math.inf
        self._slow_frames = 0

    def decode(self, message: FrameMessage) -> Frame | None:
        """None if the message repeats the time of the last. A broken hand is left out of its frame."""
        return self.frames([message])[0] if self.admit(message) else None

    def admit(self, message: FrameMessage) -> bool:
        """The first half of `decode`: whether this is a new frame."""
        if message.hands and self._header.layout == "image":
            raise InputError("hands: the header's layout is image, so give image or name the joints' layout")
        if message.image is not None and self._track is None:
            raise InputError("image: for pictures, give the layout image in the header")
        gap_s = message.t - self._last_t
        if gap_s < 0:
            raise InputError(f"t: {message.t} comes after {self._last_t}; give frames in order of time")
        self._last_t = message.t
        self._slow_frames = self._slow_frames + 1 if gap_s >= SLOW_GAP_S and message.hands != [] else 0
        if self._slow_frames > SLOW_FRAMES:
            raise InputError(f"t: frames are {gap_s:g} s apart; give t in seconds, not milliseconds")
        return gap_s > 0

    def frames(self, admitted: list[FrameMessage]) -> list[Frame]:
        """The second half. Many messages at once cost a fraction of what each costs alone."""
        hands = iter(self._hands([hand for message in admitted for hand in message.hands or ()]))
        return [
            self._track(message.t, read_colour(io.BytesIO(message.image), "image"))
            if self._track and message.image is not None
            else Frame(message.t, tuple(filter(None, islice(hands, len(message.hands or ())))))
            for message in admitted
        ]

    def finish(self) -> None:
        """At the end of a file: refuse it if it listed hands and none could be used."""
        self._joints.finish()
        self._metric.finish()

    def _hands(self, listed: list[HandMessage]) -> list[Hand | None]:
        if not listed:
            return []
        sides = [hand.side or self._header.side for hand in listed]
        hands = self._joints.read(_array([hand.joints for hand in listed]), sides)
        lifted = [i for i, message in enumerate(listed) if message.metric]
        points = [message.metric for message in listed if message.metric]
        in_space = self._metric.read(_array(points), [None] * len(points)) if points else []
        for i, found in zip(lifted, in_space, strict=True):
            if found and (hand := hands[i]):
                hands[i] = Hand(hand.image, found.metric, side=hand.side)
        for i, message in enumerate(listed):
            if message.crop and (hand := hands[i]) and hand.metric is not None:
                crop = np.frombuffer(message.crop, np.uint8).reshape(CROP_PX, CROP_PX)
                hands[i] = Hand(hand.image, hand.metric, crop, hand.side)
        return hands


def _array(hands: list[Points]) -> NDArray[np.float64]:
    """Without the palm, which only some hands have."""
    points = chain.from_iterable(joints[:1] + joints[-20:] for joints in hands)
    return np.fromiter(chain.from_iterable(points), np.float64, 63 * len(hands)).reshape(-1, 21, 3)
