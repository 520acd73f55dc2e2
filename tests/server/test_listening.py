import socket

from handcue.server.listening import listen
from handcue.settings import ServiceSettings


def test_a_connection_sends_small_messages_at_once():
    with listen(ServiceSettings(port=0)) as listeners:
        for listener in listeners:
            with socket.create_connection(listener.getsockname()[:2]), listener.accept()[0] as accepted:
                assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
