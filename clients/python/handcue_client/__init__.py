"""Hand gestures from a handcue service.

for gesture in Client().gestures("swipe_left"):
    print(gesture.hand)
"""

from handcue_client.async_client import AsyncClient
from handcue_client.client import Client
from handcue_client.errors import HandcueError, Refused, Unavailable
from handcue_client.messages import (
    Disconnected,
    Gap,
    Gesture,
    Hand,
    Hello,
    Labels,
    Message,
    Presence,
    Problem,
    Status,
    Verdict,
)

__all__ = [
    "AsyncClient",
    "Client",
    "Disconnected",
    "Gap",
    "Gesture",
    "Hand",
    "HandcueError",
    "Hello",
    "Labels",
    "Message",
    "Presence",
    "Problem",
    "Refused",
    "Status",
    "Unavailable",
    "Verdict",
]
