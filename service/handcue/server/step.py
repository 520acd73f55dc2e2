"""What one frame brought, handed from the thread that recognised it to the event loop."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass

from handcue.hand.frame import Frame, Hand, Side
from handcue.hand.pointer import Pointer, Pointing
from handcue.recognition.events import Event, Gesture
from handcue.recognition.identity import LOST_S
from handcue.recognition.recognizer import Recognizer
from handcue.server import metrics
from handcue.server.messages import FrameMessage, HandMessage, ProbabilitiesMessage, Sighting, report


@dataclass(frozen=True, slots=True)
class Pace:
    number: int
    hands: int
    latency_ms: float


@dataclass(frozen=True, slots=True)
class Step:
    events: Sequence[Event] = ()
    hands: Sequence[tuple[int, Side, Hand, Pointing]] = ()
    t: float = 0.0
    pace: Pace | None = None

    def messages(self, source: str, gesture_ids: Iterator[int], types: Collection[str]) -> list[Sighting]:
        """`types` are those that anyone wants."""
        messages: list[Sighting] = []
        for event in self.events:
            messages.append(report(event, source, gesture_ids))
            if "probabilities" in types and isinstance(event, Gesture) and event.probabilities:
                messages.append(ProbabilitiesMessage(source=source, **asdict(event)))
        messages += (HandMessage.of(source, self.t, *hand) for hand in self.hands)
        if self.pace and "frame" in types:
            messages.append(FrameMessage(source=source, t=self.t, **asdict(self.pace)))
        return messages


class Stepper:
    """One source's recogniser, and a pointer for each of its hands."""

    def __init__(self, recognizer: Recognizer, tilt_deg: float = 0.0) -> None:
        self._recognizer, self.tilt_deg = recognizer, tilt_deg
        self._frames = 0
        self._pointers: dict[int, Pointer] = {}

    def take(self, frame: Frame, pointing: bool, since: float | None = None) -> Step:
        """Hands are left out unless `pointing`: most subscribers want only gestures.

        `since` is when work on the frame began, by `time.monotonic`.
        """
        since = since or time.monotonic()
        with metrics.RECOGNIZE.time():
            events = self._recognizer.update(frame)
        self._pointers = {
            track: pointer for track, pointer in self._pointers.items() if 0 < frame.t - pointer.t <= LOST_S
        }
        hands = []
        for track, side, hand in self._recognizer.hands if pointing else ():
            pointer = self._pointers[track] = self._pointers.get(track) or Pointer(self.tilt_deg)
            hands.append((track, side, hand, pointer.update(frame.t, hand.image)))
        self._frames += 1
        latency_ms = round(1000 * (time.monotonic() - since), 1)
        return Step(events, hands, frame.t, Pace(self._frames, len(frame.hands), latency_ms))

    def finish(self) -> Step:
        return Step(self._recognizer.finish())
