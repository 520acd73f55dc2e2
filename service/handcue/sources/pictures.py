"""JPEG and PNG pictures inside uploads, measured before they are decoded."""

from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin, PngImagePlugin

from handcue.errors import InputError
from handcue.limits import MAX_IMAGE_SIDE_PX, check_limit


def read_colour(file: IO[bytes], name: str) -> NDArray[np.uint8]:
    """(rows, columns, 3), RGB."""
    return np.asarray(_decode(file, name).convert("RGB"))


def read_depth(file: IO[bytes], name: str, size: tuple[int, int]) -> NDArray[np.uint16]:
    """(rows, columns) of a 16-bit PNG that must have this width and height."""
    picture = _decode(file, name)
    if picture.size != size or picture.mode != "I;16":
        raise InputError(f"{name} is not depth: save it as a 16-bit grey PNG of {size[0]}x{size[1]}, in mm")
    return np.asarray(picture)


def _decode(file: IO[bytes], name: str) -> Image.Image:
    # Image.open would warn of a huge picture before it could be refused.
    kind = PngImagePlugin.PngImageFile if file.read(1) == b"\x89" else JpegImagePlugin.JpegImageFile
    file.seek(0)
    try:
        picture = kind(file)
        check_limit(max(picture.size), MAX_IMAGE_SIDE_PX, f"pixels a side in {name}", "scale it down")
        picture.load()
    except OSError, SyntaxError, ValueError:
        raise InputError(f"{name} is damaged or cut short: give a whole JPEG or PNG picture") from None
    return picture
