"""Crowds, and clients that misbehave."""

import json
import socket
import struct
import sys
from contextlib import ExitStack, suppress

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from handcue.limits import MAX_FRAGMENTS, MAX_SUBSCRIBER_MESSAGE_BYTES, MB

from ..conftest import start_service
from .talking import eventually, labels, lines_of, patched, publish, receive, stream, until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
FLOOD = 5000
# The system would otherwise take megabytes on behalf of a client that does not read.
SMALL_BUFFERS = """
import socket
listen = socket.socket.listen
socket.socket.listen = lambda s, *n: s.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096) or listen(s, *n)
"""


def bare(service, path="/v1/events", buffer=None):
    """A WebSocket with no library behind it: it reads only when told to, and answers no ping."""
    client = socket.socket()
    client.settimeout(60)
    if buffer:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer)
    client.connect(("127.0.0.1", service.port))
    client.sendall(
        f"GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
    )
    assert b" 101 " in read_until(client, b'"hello"' if "events" in path else b"\r\n\r\n")
    return client


def read_until(client, end):
    heard = b""
    while end not in heard:
        heard += (part := client.recv(65536))
        assert part, heard
    return heard


def vanish(client):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def wait_for_close(client):
    with client, suppress(ConnectionError):
        while client.recv(65536):
            pass


def memory_when_idle(service):
    eventually(lambda: service.metric("handcue_clients") == 0)
    return service.metric("process_resident_memory_bytes")


def last_words(client):
    messages = []
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            messages.append(receive(client))
    return messages[-1], closed.value.rcvd and closed.value.rcvd.code


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A service with little room and little patience."""
    program = patched(
        SMALL_BUFFERS,
        "from handcue import limits",
        "limits.MAX_SILENCE_S, limits.SPARE_CONNECTIONS = 2, 4",
        "limits.MAX_UPLOADS, limits.MAX_PICTURE_STREAMS = 1, 0",
    )
    arguments = ("--source", "none", "--max-connections", 2)
    service = start_service(tmp_path_factory.mktemp("small"), *arguments, program=program)
    yield service
    service.stop()


@on_linux
def test_500_subscribers_lose_nothing_to_those_that_stall_or_vanish(serve, two_swipes):
    service = serve("--source", "none", program=patched(SMALL_BUFFERS))
    publish(service, two_swipes)
    before = memory_when_idle(service)
    with ExitStack() as clients:
        clients.enter_context(bare(service, "/v1/events?types=hand,gesture", buffer=1024))
        healthy = [clients.enter_context(bare(service)) for _ in range(500)]
        ids = []
        for _ in range(3):
            leaving = [bare(service, "/v1/events?types=hand") for _ in range(10)]
            for client in leaving[:5]:
                vanish(client)
            ids += [gesture["id"] for gesture in publish(service, two_swipes)]
            for client in leaving[5:]:
                vanish(client)
        for client in healthy:
            heard = read_until(client, b'"id":%d,' % ids[-1])
            assert [int(part.partition(b",")[0]) for part in heard.split(b'"id":')[1:]] == ids
        assert len(ids) == 6
        assert service.metric("process_resident_memory_bytes") - before < 64 * MB


@on_linux
def test_memory_is_flat_over_10_000_connections(service):
    def come_and_go(count):
        for number in range(count):
            client = bare(service, "/v1/events" if number % 20 else "/v1/stream")
            vanish(client) if number % 3 else client.close()
        return memory_when_idle(service)

    warm = come_and_go(1000)
    assert come_and_go(9000) - warm < 4 * MB


def test_one_socket_too_many_is_told_to_come_back(small):
    with connect(f"{small.ws}/v1/events"), connect(f"{small.ws}/v1/stream"):
        eventually(lambda: small.metric("handcue_clients", kind="websocket") == 2)
        with connect(f"{small.ws}/v1/events") as third:
            error, code = last_words(third)
        assert "--max-connections" in error["message"] and error["retry"] and code == 1013
        assert httpx.get(f"{small.http}/healthz").status_code == 200
    memory_when_idle(small)
    assert stream(small, []) == []


def test_silent_connections_are_limited_and_then_dropped(small):
    clients = [socket.create_connection(("127.0.0.1", small.port), 60) for _ in range(10)]
    assert b"--max-connections" in read_until(clients[-1], b"}")
    clients[0].sendall(b"GET /healthz HTTP/1.1\r\nHost: local")
    for client in clients:
        wait_for_close(client)
    assert httpx.get(f"{small.http}/healthz").status_code == 200


def test_a_stalled_upload_holds_its_place_only_for_a_while(small, one_swipe):
    with socket.create_connection(("127.0.0.1", small.port), 60) as stalled:
        stalled.sendall(b"POST /v1/spot HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        refusal = httpx.post(f"{small.http}/v1/spot", content=b"x")
        assert refusal.status_code == 503 and "uploads" in refusal.json()["detail"]
        assert b" 408 " in read_until(stalled, b"}")
    assert httpx.post(f"{small.http}/v1/spot", content=one_swipe.read_bytes(), timeout=60).status_code == 200


def test_pictures_need_a_place_of_their_own(small):
    with connect(f"{small.ws}/v1/stream") as source:
        source.send('{"layout": "image"}')
        error, code = last_words(source)
    assert "picture streams" in error["message"] and code == 1013


def test_a_client_that_never_reads_loses_its_place(small, two_swipes):
    with bare(small, "/v1/events?types=hand", buffer=1024):
        publish(small, two_swipes)
        eventually(lambda: small.metric("handcue_clients") == 0)


def test_a_sender_whose_pong_waits_behind_its_frames_is_kept(small):
    with bare(small, "/v1/stream") as source:
        # Sends on for three times the patience, and answers no ping.
        source.settimeout(0.1)
        for _ in range(60):
            source.sendall(Frame(Opcode.TEXT, b"{}").serialize(mask=True))
            with suppress(TimeoutError):
                while source.recv(4096):
                    pass
        assert small.metric("handcue_clients", kind="stream") == 1


@pytest.mark.parametrize("path", ["/v1/events", "/v1/stream"])
def test_a_flood_of_useless_messages_ends_that_client_alone(service, one_swipe, path):
    lines = lines_of(one_swipe)
    with connect(f"{service.ws}/v1/stream") as other, connect(service.ws + path, max_queue=None) as flooder:
        for line in lines[:20]:
            other.send(line)
        with suppress(ConnectionClosed):
            for _ in range(FLOOD):
                flooder.send("?")
        error, code = last_words(flooder)
        for line in [*lines[20:], '{"type": "end"}']:
            other.send(line)
        assert labels(until(other, type="done")) == ["swipe_left"]
    assert "a second" in error["message"] and code == 1008


@pytest.mark.parametrize(
    "frames",
    [
        [Frame(Opcode.PING, b"x")] * FLOOD,
        [Frame(Opcode.TEXT, b"", fin=False), *[Frame(Opcode.CONT, b"", fin=False)] * MAX_FRAGMENTS],
        [Frame(Opcode.TEXT, b"\xff")],
        [Frame(Opcode.TEXT, b" " * (MAX_SUBSCRIBER_MESSAGE_BYTES + 1))],
    ],
    ids=["pings", "fragments", "not text", "too large"],
)
def test_broken_framing_is_cut_off_quietly(service, frames):
    client = bare(service)
    client.settimeout(15)  # Less than the wait for the answer to a ping, which would close it too.
    with suppress(ConnectionError):
        client.sendall(b"".join(frame.serialize(mask=True) for frame in frames))
    wait_for_close(client)
    assert "Traceback" not in service.log.read_text()


def test_deep_nesting_is_refused_by_name(service):
    header, deep = json.dumps({"layout": "camera"}), '{"t": 0, "hands": ' + "[" * 100_000
    [error] = stream(service, [header, deep])
    answer = httpx.post(f"{service.http}/v1/spot", content=f"{header}\n{deep}\n{deep}")
    assert (
        "nesting" in error["message"] and "nesting" in answer.json()["detail"] and answer.status_code == 413
    )
