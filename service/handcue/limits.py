"""How much input is accepted. Each limit is well above real use; docs/formats.md lists them."""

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


def check_limit(amount: int, limit: int, what: str, cure: str = "split it into shorter parts") -> None:
    if amount > limit:
        raise LimitError(f"over the limit of {limit:,} {what}: {cure}")
