"""What one frame brought, handed from the thread that recognised it to the event loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from handcue.hand.frame import Frame, Hand, Side
from handcue.hand.pointer import Pointer, Pointing
from handcue.recognition.events import Event
from handcue.recognition.identity import LOST_S
from handcue.recognition.recognizer import Recognizer
from handcue.server import metrics
from handcue.server.messages import HandMessage, Sighting, report


@dataclass(frozen=True, slots=True)
class Step:
    events: Sequence[Event] = ()
    hands: Sequence[tuple[int, Side, Hand, Pointing]] = ()
    t: float = 0.0

    def messages(self, source: str, gesture_ids: Iterator[int]) -> list[Sighting]:
        return [
            *(report(event, source, gesture_ids) for event in self.events),
            *(HandMessage.of(source, self.t, *hand) for hand in self.hands),
        ]


class Stepper:
    """One source's recogniser, and a pointer for each of its hands."""

    def __init__(self, recognizer: Recognizer, tilt_deg: float = 0.0) -> None:
        self._recognizer, self._tilt_deg = recognizer, tilt_deg
        self._pointers: dict[int, Pointer] = {}

    def take(self, frame: Frame, pointing: bool) -> Step:
        """Hands are left out unless `pointing`: most subscribers want only gestures."""
        with metrics.RECOGNIZE.time():
            events = self._recognizer.update(frame)
        self._pointers = {
            track: pointer for track, pointer in self._pointers.items() if 0 < frame.t - pointer.t <= LOST_S
        }
        hands = []
        for track, side, hand in self._recognizer.hands if pointing else ():
            pointer = self._pointers[track] = self._pointers.get(track) or Pointer(self._tilt_deg)
            hands.append((track, side, hand, pointer.update(frame.t, hand.image)))
        return Step(events, hands, frame.t)

    def finish(self) -> Step:
        return Step(self._recognizer.finish())
