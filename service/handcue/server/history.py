"""The latest gestures, for subscribers that come back. Ages are on the service's monotonic clock."""

from collections import deque
from dataclasses import dataclass

from handcue.server.filters import EventFilter
from handcue.server.messages import GapMessage, GestureMessage

KEPT = 1024


@dataclass(frozen=True, slots=True)
class Arrears:
    after: int
    """Everything up to this id is settled, as delivered earlier or as part of the gap."""
    gap: GapMessage | None
    gestures: list[GestureMessage]


class History:
    def __init__(self, epoch: str) -> None:
        self.last_id = 0
        self._epoch = epoch
        self._kept: deque[tuple[float, GestureMessage]] = deque(maxlen=KEPT)

    def add(self, gesture: GestureMessage, now: float) -> None:
        self._kept.append((now, gesture))
        self.last_id = gesture.id

    def owed(self, wanted: EventFilter, now: float) -> Arrears:
        if wanted.after is None:
            return Arrears(self.last_id, None, [])
        restarted = wanted.epoch != self._epoch
        after = 0 if restarted else wanted.after
        forgotten = max(self.last_id - len(self._kept) - after, 0) if "gesture" in wanted.types else 0
        since = [
            (at, gesture) for at, gesture in self._kept if gesture.id > after and wanted.accepts(gesture)
        ]
        fresh = [gesture for at, gesture in since if now - at <= wanted.max_age_s]
        missed = forgotten + len(since) - len(fresh)
        gap = GapMessage(restarted=restarted, missed=missed) if restarted or missed else None
        return Arrears(fresh[0].id - 1 if fresh else self.last_id, gap, fresh)
