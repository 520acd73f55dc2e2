"""JPEG and PNG pictures inside uploads, measured before they are decoded."""

import warnings
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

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
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(file, formats=("PNG", "JPEG"))
        side = max(picture.size)
        if side <= MAX_IMAGE_SIDE_PX:
            picture.load()
    except Image.DecompressionBombError:
        side = MAX_IMAGE_SIDE_PX + 1
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{name} is damaged or cut short: give a whole JPEG or PNG picture") from None
    check_limit(side, MAX_IMAGE_SIDE_PX, f"pixels a side in {name}", "scale it down")
    return picture
