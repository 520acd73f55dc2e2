"""Hand gestures from a handcue service.

for gesture in Client().gestures("swipe_left"):
    print(gesture.hand)
"""

from handcue_client.async_client import AsyncClient
from handcue_client.client import Client
from handcue_client.errors import HandcueError, Refused, Unavailable
from handcue_client.messages import (
    Advice,
    Disconnected,
    FrameReport,
    Gap,
    Gesture,
    Gestures,
    Hand,
    Hello,
    Labels,
    Message,
    Presence,
    Probabilities,
    Problem,
    Status,
    Taught,
    Verdict,
)

__all__ = [
    "Advice",
    "AsyncClient",
    "Client",
    "Disconnected",
    "FrameReport",
    "Gap",
    "Gesture",
    "Gestures",
    "Hand",
    "HandcueError",
    "Hello",
    "Labels",
    "Message",
    "Presence",
    "Probabilities",
    "Problem",
    "Refused",
    "Status",
    "Taught",
    "Unavailable",
    "Verdict",
]
