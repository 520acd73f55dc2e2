"""Publishes events to an MQTT broker, and announces them to Home Assistant."""

import hashlib
import json
import logging
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from handcue.errors import InputError
from handcue.server import metrics
from handcue.server.messages import Broadcast, GestureMessage, LabelsMessage

log = logging.getLogger(__name__)

PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEPALIVE_S = 10
_MAX_RETRY_S = 10


@dataclass(frozen=True)
class Topics:
    """No label is ever part of a topic, so any text may be a label."""

    prefix: str
    name: str
    discovery_prefix: str

    def __post_init__(self) -> None:
        for flag, text, banned in [
            ("--mqtt-topic", self.prefix, "+#$"),
            ("--mqtt-name", self.name, "+#/"),
            ("--mqtt-discovery", self.discovery_prefix, "+#$"),
        ]:
            if not (0 < len(text) <= 200 and text.isprintable()) or set(text) & set(banned):
                raise InputError(f"{flag}: give 1 to 200 printable characters, without {' '.join(banned)}")

    def of(self, kind: str) -> str:
        return f"{self.prefix.rstrip('/')}/{self.name}/{kind}"

    @property
    def identifier(self) -> str:
        """Home Assistant takes only ASCII letters and digits, which a name need not be."""
        return "handcue_" + hashlib.sha256(self.of("").encode()).hexdigest()[:12]

    @property
    def discovery(self) -> str | None:
        prefix = self.discovery_prefix.rstrip("/")
        return None if prefix == "none" else f"{prefix}/event/{self.identifier}/gesture/config"


class Mqtt:
    name = "mqtt"
    types: Collection[str] = ("gesture", "enter", "leave", "labels")

    def __init__(self, url: str, topics: Topics, labels: Sequence[str]) -> None:
        self._topics, self._labels = topics, list(labels)
        self._availability = topics.of("availability")
        self._closing = False
        self._problem: str | None = None
        self._up = metrics.OUTPUT_UP.labels(self.name)
        # A broker throws out a client whose id another takes, so replicas must never share one.
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"handcue{uuid.uuid4().hex[:16]}")
        self._aim_at(url)
        client.will_set(self._availability, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, _MAX_RETRY_S)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._connected(reason)
        client.on_connect_fail = lambda *_: self._lost("cannot be reached")
        client.on_disconnect = lambda *_: self._lost("has gone")
        client.on_message = lambda _client, _data, message: self._heard(message)

    def start(self) -> None:
        self._up.set(False)
        self._client.loop_start()

    def send(self, message: Broadcast) -> None:
        if isinstance(message, LabelsMessage):
            self._labels = message.labels
        if not self._client.is_connected():
            raise ConnectionError("the broker is away")
        if isinstance(message, LabelsMessage):
            self._announce()
            return
        fields = message.model_dump()
        if isinstance(message, GestureMessage):
            fields["event_type"] = message.label
        # At most once and not retained: a gesture that came late or twice would switch something by itself.
        self._client.publish(self._topics.of(message.type), json.dumps(fields))

    def close(self) -> None:
        self._closing = True
        self._client.publish(self._availability, "offline", retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _aim_at(self, url: str) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            if parts.path.strip("/") or parts.query or parts.fragment:
                raise ValueError
            host = (parts.hostname or "").encode("idna").decode()
            self._client.connect_async(host, parts.port or PORTS[parts.scheme], _KEEPALIVE_S)
        except ValueError, KeyError:
            # The address may hold a password, so it is not repeated.
            raise InputError(
                "--mqtt: give mqtt://[USER:PASSWORD@]HOST[:PORT] or mqtts://..., with / ? # as %2F %3F %23"
            ) from None
        if parts.username:
            self._client.username_pw_set(unquote(parts.username), parts.password and unquote(parts.password))
        if parts.scheme == "mqtts":
            self._client.tls_set()

    def _connected(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._lost(f"refuses ({reason})")
            return
        self._problem = None
        self._up.set(True)
        self._announce()
        self._client.publish(self._availability, "online", retain=True)
        self._client.subscribe(self._availability)
        log.info("Publishing to MQTT as %s", self._topics.of("#"))

    def _heard(self, message: MQTTMessage) -> None:
        """The will of an earlier run, or of a replica of the same name, does not speak for this one."""
        if message.payload == b"offline" and not self._closing:
            self._client.publish(self._availability, "online", retain=True)

    def _lost(self, problem: str) -> None:
        self._up.set(False)
        if not (self._problem or self._closing):
            where = f"{self._client.host}:{self._client.port}"
            log.warning("The MQTT broker %s %s: check --mqtt. Trying again.", where, problem)
        self._problem = problem

    def _announce(self) -> None:
        topics = self._topics
        if topics.discovery:
            entity = {
                "name": "Gesture",
                "unique_id": f"{topics.identifier}_gesture",
                "icon": "mdi:hand-wave",
                "state_topic": topics.of("gesture"),
                "event_types": self._labels,
                "availability_topic": self._availability,
                "device": {"identifiers": [topics.identifier], "name": f"handcue {topics.name}"},
                "origin": {"name": "handcue", "sw_version": version("handcue")},
            }
            self._client.publish(topics.discovery, json.dumps(entity), retain=True)
