"""What the endpoints share."""

import itertools
import threading
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends
from starlette.requests import HTTPConnection

from handcue.recognition.bundle import Bundle
from handcue.recognition.recognizer import Recognizer, Tuning
from handcue.server.hub import Hub
from handcue.server.pump import Pump
from handcue.settings import ServiceSettings, TuningOptions
from handcue.sources.live import LiveSource

# Further uploads wait their turn, so that they cannot take every core from the live hands.
UPLOAD_THREADS = 2


class Service:
    def __init__(self, settings: ServiceSettings, bundle: Bundle, source: LiveSource | None) -> None:
        self.settings = settings
        self.bundle = bundle
        self.hub = Hub()
        recognizer = Recognizer(bundle, settings.tuning())
        self.pump = Pump(source, recognizer, self.hub) if source else None
        self.stream_numbers = itertools.count(1)
        self.upload_threads = CapacityLimiter(UPLOAD_THREADS)
        self.stopping = threading.Event()

    def tuning(self, asked: TuningOptions) -> Tuning:
        """The service's own tuning, but for the fields that a request gives."""
        given = asked.model_dump(include=asked.model_fields_set & TuningOptions.model_fields.keys())
        return self.settings.model_copy(update=given).tuning()


async def _service_of(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


TheService = Annotated[Service, Depends(_service_of)]
