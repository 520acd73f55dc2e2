"""What one frame brought, handed from the thread that recognised it to the event loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from handcue.hand.frame import Frame, Hand, Side
from handcue.recognition.events import Event
from handcue.recognition.recognizer import Recognizer
from handcue.server.messages import Broadcast, HandMessage, report


@dataclass(frozen=True, slots=True)
class Step:
    events: Sequence[Event] = ()
    hands: Sequence[tuple[int, Side, Hand]] = ()
    t: float = 0.0

    @classmethod
    def take(cls, recognizer: Recognizer, frame: Frame) -> Self:
        return cls(recognizer.update(frame), tuple(recognizer.hands), frame.t)

    def messages(self, source: str, gesture_ids: Iterator[int]) -> list[Broadcast]:
        return [
            *(report(event, source, gesture_ids) for event in self.events),
            *(HandMessage.of(source, self.t, *hand) for hand in self.hands),
        ]
