"""Opens the listening sockets, so that a taken port is one line before anything slow starts."""

import errno
import ipaddress
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from handcue.errors import HandcueError
from handcue.settings import ServiceSettings

# Clients try ::1 first for `localhost`, and on Windows wait two seconds if nothing listens there.
LOOPBACK = [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")]
# What binding gives on a machine that has IPv6 turned off.
NO_SUCH_ADDRESS = (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)


@contextmanager
def listen(settings: ServiceSettings) -> Iterator[list[socket.socket]]:
    """One socket for each address of the host, all on one port."""
    addresses = _addresses(settings.host)
    if not settings.token and not all(ipaddress.ip_address(ip).is_loopback for _, ip in addresses):
        raise HandcueError(
            f"other machines can reach {settings.host}, so it needs a token: set HANDCUE_TOKEN or --token"
        )
    with ExitStack() as stack:
        port, sockets = settings.port, []
        for family, ip in addresses:
            try:
                sockets.append(stack.enter_context(socket.create_server((ip, port), family=family)))
            except OSError as error:
                if error.errno not in NO_SUCH_ADDRESS:
                    reason = os.strerror(error.errno or 0).lower()
                    raise HandcueError(
                        f"cannot listen on port {port} ({reason}): give another --port"
                    ) from error
            else:
                # Connections inherit it. Without it, a message that follows another waits 40 ms for an ACK.
                sockets[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                port = sockets[0].getsockname()[1]
        if not sockets:
            raise HandcueError(f"{settings.host} is not an address of this machine: give another --host")
        yield sockets


def _addresses(host: str) -> list[tuple[socket.AddressFamily, str]]:
    if host == "localhost":
        return LOOPBACK
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise HandcueError(f"the host {host!r} is unknown: give --host an address of this machine") from error
    return sorted({(family, str(address[0])) for family, *_, address in found})
