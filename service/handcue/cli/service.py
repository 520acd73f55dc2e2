"""The commands that run the service."""

import logging

from handcue.cli.errors import printable
from handcue.errors import HandcueError
from handcue.settings import ServiceSettings, SourceSettings

log = logging.getLogger(__name__)


def serve(choice: SourceSettings, settings: ServiceSettings) -> None:
    """Run the service. With no camera it says so, waits for one, and serves the rest."""
    from handcue.server.run import run_service

    _start_logging()
    run_service(settings, choice)


def demo(settings: ServiceSettings) -> None:
    """Run the service with a RealSense if one is attached, and otherwise with a synthetic hand."""
    from handcue.sources.realsense import list_devices

    _start_logging()
    try:
        absence = None if list_devices() else "no RealSense is attached"
    except HandcueError as error:
        absence = str(error)
    if absence:
        log.info("Using a synthetic hand: %s", absence)
    serve(SourceSettings(source=["synthetic" if absence else "realsense"]), settings)


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))


def _start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("handcue").setLevel(logging.INFO)
