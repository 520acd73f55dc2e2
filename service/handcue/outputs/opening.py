"""Makes the outputs that the settings ask for. A wrong setting is refused here, before any connection."""

import socket
from collections.abc import Sequence

from handcue.outputs.courier import Courier, Output
from handcue.settings import OutputSettings


def open_outputs(settings: OutputSettings, port: int, labels: Sequence[str]) -> list[Courier]:
    outputs: list[Output] = []
    if settings.mqtt:
        from handcue.outputs.mqtt import Mqtt, Topics

        name = settings.mqtt_name or f"{socket.gethostname()}-{port}"
        topics = Topics(settings.mqtt_topic, name, settings.mqtt_discovery)
        outputs.append(Mqtt(settings.mqtt.get_secret_value(), topics, labels))
    if settings.osc:
        from handcue.outputs.osc import Osc

        outputs.append(Osc(settings.osc, settings.osc_hands))
    if settings.keys:
        from handcue.outputs.keys import Keys

        outputs.append(Keys(settings.keys, labels))
    return [Courier(output) for output in outputs]
