"""Follows /v1/events across connections. It does no I/O, so the sync and async clients share it."""

import json
import logging
import math
import random
import time
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from handcue_client.errors import Refused, Unavailable
from handcue_client.messages import Disconnected, Gap, Message, Side, read_message

log = logging.getLogger("handcue_client")

DEFAULT_TYPES = ("status", "enter", "leave", "gesture")
SILENCE_S = 15.0
"""Three heartbeats."""
_FIRST_RETRY_S, _LAST_RETRY_S = 0.1, 5.0
_MAX_AGE_S = 2.0

type OnGap = Callable[[Gap], object]


class Filter(TypedDict, total=False):
    hand: Side
    sources: Sequence[str]
    min_confidence: float
    max_age_s: float
    """Older gestures are dropped. 2 by default; `math.inf` keeps all that the service still has."""


class Follower:
    def __init__(self, types: Sequence[str], labels: Sequence[str], wanted: Filter) -> None:
        types = [types] if isinstance(types, str) else types
        self._query: dict[str, object] = {**wanted, "labels": labels, "types": [*types, "heartbeat"]}
        self._max_age_s = wanted.get("max_age_s", _MAX_AGE_S)
        self._epoch: str | None = None
        self._after: int | None = None
        self._greeted = self._outage = False
        self._retry_s = _FIRST_RETRY_S
        self._offset_s = math.inf

    @property
    def query(self) -> dict[str, object]:
        return {**self._query, "epoch": self._epoch, "after": self._after}

    def read(self, text: str | bytes) -> Message | None:
        """Raises `Unavailable` if the connection must be made again."""
        values = json.loads(text)
        match values["type"]:
            case "error":
                passing = self._greeted or values["retry"]
                raise (Unavailable if passing else Refused)(values["message"])
            case "hello":
                self._epoch, self._after = values["epoch"], values["after"]
                self._greeted, self._outage, self._offset_s = True, False, math.inf
                self._retry_s = _FIRST_RETRY_S
                self._age_s(values)
            case "heartbeat":
                self._after = values["after"]
            case "gesture" | "hand" if self._age_s(values) > self._max_age_s:
                # Clocks step and drift, so this is only a suspicion. On resuming, the service judges.
                raise Unavailable("events were read too late")
            case "gesture":
                self._after = values["id"]
        return read_message(values)

    def lose(self, error: Unavailable) -> list[Disconnected]:
        is_news, self._outage, self._greeted = not self._outage, True, False
        if is_news:
            log.warning("Reconnecting: %s", error)
        return [Disconnected(str(error))] if is_news else []

    def pause_s(self) -> float:
        """Uneven, so that the clients of a restarted service do not all come at once."""
        pause_s, self._retry_s = self._retry_s, min(2 * self._retry_s, _LAST_RETRY_S)
        return pause_s * random.uniform(0.5, 1)

    def _age_s(self, values: dict[str, Any]) -> float:
        """How much longer it took than this connection's quickest message. The clocks need not agree."""
        offset_s: float = time.monotonic() - values["time"]
        self._offset_s = min(self._offset_s, offset_s)
        return offset_s - self._offset_s


def log_gap(gap: Gap) -> None:
    log.warning("%d gestures were missed%s", gap.missed, ", and the service restarted" * gap.restarted)
