"""Sends events as Open Sound Control messages over UDP."""

import re
import socket
from collections.abc import Collection
from urllib.parse import quote

from pythonosc.udp_client import SimpleUDPClient

from handcue.errors import InputError
from handcue.server.messages import Broadcast, GestureMessage, HandMessage, PresenceMessage

Sent = GestureMessage | HandMessage | PresenceMessage


class Osc:
    name = "osc"

    def __init__(self, address: str, with_hands: bool) -> None:
        match = re.fullmatch(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+)):([0-9]{1,5})", address)
        if not match or not 0 < int(match[3]) < 2**16:
            raise InputError(f"--osc: give HOST:PORT, such as localhost:9000, not {address!r}")
        self.types: Collection[str] = ("gesture", "enter", "leave", *(["hand"] if with_hands else []))
        # Most receivers listen on IPv4 alone, and UDP would not tell that ::1 is deaf.
        self._family = socket.AF_INET6 if match[1] else socket.AF_INET
        self._host, self._port = match[1] or match[2], int(match[3])
        self._client: SimpleUDPClient | None = None

    def start(self) -> None:
        """The name is looked up with the first event, and again until it is found."""

    def send(self, message: Broadcast) -> None:
        if self._client is None:
            found = socket.getaddrinfo(self._host, self._port, self._family, socket.SOCK_DGRAM)
            self._client = SimpleUDPClient(str(found[0][4][0]), self._port, allow_broadcast=True)
        if isinstance(message, Sent):
            self._client.send_message(_address(message), _arguments(message))

    def close(self) -> None:
        if self._client:
            self._client.close()


def _address(message: Sent) -> str:
    """Percent-encoding leaves none of the characters that OSC takes for a path or a pattern."""
    label = f"/{quote(message.label, safe='')}" if isinstance(message, GestureMessage) else ""
    return f"/handcue/{message.type}{label}"


def _arguments(message: Sent) -> list[str | int | float]:
    """Values first, since simple receivers map only the first argument."""
    whose: list[str | int] = [message.hand, message.track, message.source]
    if isinstance(message, GestureMessage):
        return [message.confidence, *whose]
    return [*message.pointer, message.pinch, *whose] if isinstance(message, HandMessage) else [*whose]
