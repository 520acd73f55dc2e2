"""How much input is accepted. Each limit is well above real use; docs/formats.md and api.md list them."""

from handcue.errors import LimitError

MB = 1024 * 1024

MAX_BODY_BYTES = 512 * MB
"""An upload. Ten seconds of RealSense depth and colour take about 450 MB."""
MAX_MESSAGE_BYTES = 4 * MB
"""A stream message, or a line of any text file. A 1080p JPEG in base64 takes under 1 MB."""
MAX_TABLE_BYTES = 128 * MB
MAX_TABLE_FRAMES = 100_000
"""Tables and arrays are read whole. This is 55 minutes at 30 fps."""
MAX_TABLE_COLUMNS = 256
MAX_FRAMES = 500_000
"""Any file. This is over four hours at 30 fps."""
MAX_LINES = 2 * MAX_FRAMES
"""Of a text file, blank ones included."""
MAX_UNZIPPED_BYTES = 1024 * MB
MAX_ZIP_ENTRIES = 10_000
MAX_IMAGE_SIDE_PX = 4096
MAX_HANDS = 8
"""In one frame."""
MAX_SOCKETS = 900
"""WebSockets, by default. With the spare connections, this fits the 1,024 files that `select` can watch."""
SPARE_CONNECTIONS = 80
"""Beyond the WebSockets, so that uploads and probes still get through."""
MAX_PICTURE_STREAMS = 32
"""Each has a hand tracker of its own."""
MAX_UPLOADS = 64
"""Being received, waiting or being read. Each may take its size on disk."""
MAX_SUBSCRIBER_MESSAGE_BYTES = 16 * 1024
MAX_IDLE_MESSAGES_PER_S = 100
"""Messages that are no use: refused ones, pings, and any from a subscriber. Frames are slowed instead."""
MAX_FRAGMENTS = 8192
"""Of one WebSocket message. Some libraries cut at 1 kB."""
MAX_SILENCE_S = 20
"""For a request's headers in all, between the parts of an upload, and before the answer to a ping."""


def check_limit(amount: int, limit: int, what: str, cure: str = "split it into shorter parts") -> None:
    if amount > limit:
        raise LimitError(f"over the limit of {limit:,} {what}: {cure}")
