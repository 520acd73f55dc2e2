"""The commands that run the service."""

import logging
from typing import Annotated

import typer

from handcue.cli.errors import printable
from handcue.errors import HandcueError
from handcue.settings import ServiceSettings, SourceSettings

log = logging.getLogger(__name__)


def serve(choice: SourceSettings, settings: ServiceSettings) -> None:
    """Run the service. With no camera it says so, waits for one, and serves the rest."""
    from handcue.server.run import run_service

    _start_logging()
    run_service(settings, choice)


def demo(
    settings: ServiceSettings,
    source: Annotated[str | None, typer.Option(help="Another source, such as webcam.")] = None,
) -> None:
    """Run the service with a RealSense if one is attached, and otherwise with a synthetic hand."""
    _start_logging()
    serve(SourceSettings(source=[source or _demo_source()]), settings)


def _demo_source() -> str:
    from handcue.sources.realsense import list_devices

    try:
        absence = None if list_devices() else "no RealSense is attached"
    except HandcueError as error:
        absence = str(error)
    if absence:
        log.info("Using a synthetic hand: %s", absence)
    return "synthetic" if absence else "realsense"


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))


def _start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("handcue").setLevel(logging.INFO)
