"""Frames in, events out. Live input, replay, REST and evaluation all come through here."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from handcue.errors import InputError
from handcue.hand.frame import Frame, Hand, Side
from handcue.hand.skeleton import PALM
from handcue.hand.zone import Zone
from handcue.recognition.bundle import Bundle
from handcue.recognition.events import Event, Gesture
from handcue.recognition.identity import LOST_S, match
from handcue.recognition.track import Track
from handcue.teaching.repertoire import Repertoire, Teacher

# Bounds the work that hands which jump about can cause. The longest unseen one makes room.
_MAX_TRACKS = 8


@dataclass(frozen=True)
class Tuning:
    sensitivity: float = 0.5
    """From 0 to 1. Raising it finds fainter gestures and lets more false events through."""
    labels: Collection[str] | None = None
    """The gestures to report. The others are still recognised, so that they are not taken for these."""
    zone: Zone = field(default_factory=Zone)
    poses: bool = False
    """Also report the seven stock poses."""


class Recognizer:
    def __init__(self, bundle: Bundle, tuning: Tuning | None = None, taught: Teacher | None = None) -> None:
        """`taught` is asked on every frame, so that a change to it holds at once."""
        self._bundle = bundle
        self._taught = taught or Repertoire()
        self._tuning = tuning = tuning or Tuning()
        if not 0 <= tuning.sensitivity <= 1:
            raise InputError(f"sensitivity must be from 0 to 1, not {tuning.sensitivity}")
        self._labels = set(tuning.labels or ())
        if unknown := sorted(self._labels - set(self.labels)):
            raise InputError(f"unknown label {unknown[0]!r}: choose from {', '.join(self.labels)}")
        self._tracks: list[Track] = []
        self._numbers = count(1)
        self._t = 0.0

    @property
    def labels(self) -> tuple[str, ...]:
        """All that it can recognise at present: built in, taught and stock."""
        return tuple(
            dict.fromkeys([*self._bundle.labels, *self._taught.current().labels(self._tuning.poses)])
        )

    @property
    def hands(self) -> list[tuple[int, Side, Hand]]:
        """Track, side and hand, for the hands that counted in the last frame."""
        return [
            (track.number, track.side, track.last[1]) for track in self._tracks if track.last[0] == self._t
        ]

    def update(self, frame: Frame) -> list[Event]:
        """A clock that stands still or runs backwards starts recognition afresh."""
        events = self.finish() if frame.t <= self._t else []
        for track in [track for track in self._tracks if frame.t - track.last[0] > LOST_S]:
            events += self._drop(track)
        self._t = frame.t
        hands = [hand for hand in frame.hands if self._in_zone(hand)]
        matched = match([track.last for track in self._tracks], frame.t, hands)
        continued = {known: hands[index] for index, known in matched.items()}
        taught = self._taught.current()
        for known, track in enumerate(self._tracks):
            track.attend_to(taught, self._tuning.poses)
            events += self._wanted(track.update(frame.t, continued.get(known)))
        for index, hand in enumerate(hands):
            if index not in matched:
                self._tracks.append(
                    Track(self._bundle, self._tuning.sensitivity, self._numbers, frame.t, hand)
                )
        while len(self._tracks) > _MAX_TRACKS:
            events += self._drop(min(self._tracks, key=lambda track: track.last[0]))
        return events

    def finish(self) -> list[Event]:
        """The input has ended or broken off: settle every hand. New frames may follow."""
        return [event for track in list(self._tracks) for event in self._drop(track)]

    def _drop(self, track: Track) -> list[Event]:
        self._tracks.remove(track)
        return self._wanted(track.finish(self._t))

    def _wanted(self, events: list[Event]) -> list[Event]:
        if not self._labels:
            return events
        return [event for event in events if not isinstance(event, Gesture) or event.label in self._labels]

    def _in_zone(self, hand: Hand) -> bool:
        return hand.metric is None or self._tuning.zone.reaches(float(hand.metric[PALM, 2]))


def spot(
    bundle: Bundle, frames: Iterable[Frame], tuning: Tuning | None = None, taught: Teacher | None = None
) -> Iterator[Event]:
    """Every event of a finite run of frames."""
    recognizer = Recognizer(bundle, tuning, taught)
    for frame in frames:
        yield from recognizer.update(frame)
    yield from recognizer.finish()
