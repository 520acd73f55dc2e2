"""Lines, cells and numbers of text files, as editors and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO

import numpy as np
from numpy.typing import NDArray

from handcue.errors import InputError
from handcue.limits import MAX_LINES, MAX_MESSAGE_BYTES, MAX_TABLE_COLUMNS, check_limit

_LONG_LINE = 32 * MAX_TABLE_COLUMNS
_QUOTED = re.compile(r'"[^"]*"')
_SPACE_BETWEEN_NUMBERS = re.compile(r"\d\s+[-+\u2212]?\d")
_CLOCK = re.compile(
    r"(?:.{6,30}?[T ])?(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)(?:Z|[-+]\d\d:\d\d| ?[AP]M)?"
)
# Of a comma and a point, the later is the decimal mark and the other groups thousands.
_GROUPED = re.compile(r"[-+]?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": None, "\u202f": None, "\u2019": None})
_SUMMARY = re.compile(r"(?i)((grand |sub-?)?total[es]?|sum|summe|gesamt|somme|average):?")
_NO_VALUE = {"", "na", "n/a", "#n/a", "none", "null"}


def read_lines(file: IO[bytes]) -> Generator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. `file` must be seekable, and is closed."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    with io.TextIOWrapper(file, encoding, errors="replace") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_MESSAGE_BYTES + 1), ""), 1):
            check_limit(len(line), MAX_MESSAGE_BYTES, f"bytes in line {number}", "write one frame a line")
            check_limit(number, MAX_LINES, "lines in a file")
            if not line.isspace():
                yield number, line.rstrip("\n")


def read_rows(file: IO[bytes]) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row that has any, with its line number."""
    return split_rows(read_lines(file))


def split_rows(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    for number, line in lines:
        try:
            cells = _split(line)
        except csv.Error:
            raise InputError(f"line {number} is not a row of a table: save the file as CSV") from None
        check_limit(len(cells), MAX_TABLE_COLUMNS, f"columns in line {number}", "write one frame a row")
        if any(cells) and not line.startswith("```"):
            yield number, cells


def take_lines(lines: Iterator[tuple[int, str]], count: int) -> list[tuple[int, str]]:
    """The next `count`, or fewer where one is so long that many like it would fill the memory."""
    taken = []
    for line in islice(lines, count):
        taken.append(line)
        if len(line[1]) > _LONG_LINE:
            break
    return taken


def plain_numbers(lines: Sequence[str]) -> NDArray[np.float64] | None:
    """(lines, columns) in one go, if these lines hold as many numbers each and nothing else."""
    if max(map(len, lines)) > _LONG_LINE:
        return None
    delimiter = _delimiter(lines[0])
    with_points = lines if delimiter == "," else [line.replace(",", ".") for line in lines]
    try:
        numbers = np.loadtxt(with_points, delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None
    return numbers if numbers.shape[1] <= MAX_TABLE_COLUMNS else None


def _split(line: str) -> list[str]:
    if delimiter := _delimiter(line):
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    return [cell.rstrip(",").strip('"') for cell in line.split()]


def _delimiter(line: str) -> str | None:
    """None for spaces."""
    bare = _QUOTED.sub("", line)
    if mark := next((mark for mark in ";\t|" if bare.count(mark) >= 2), None):
        return mark
    commas = bare.count(",")
    # With decimal commas, there is a space for every comma but the last.
    return None if not commas or len(_SPACE_BETWEEN_NUMBERS.findall(bare)) > commas / 2 - 0.5 else ","


def is_summary(cell: str) -> bool:
    """Whether a spreadsheet would head a row of sums or averages so."""
    return bool(_SUMMARY.fullmatch(cell))


def to_number(cell: str) -> float | None:
    """A number, or a time of day in seconds; NaN for a missing value; None for other text."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        pass
    if cell.lower() in _NO_VALUE:
        return float("nan")
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    plain = cell.translate(_TYPOGRAPHY)
    if grouped := _GROUPED.fullmatch(plain):
        plain = plain.replace(grouped[1], "")
    try:
        return float(plain.replace(",", "."))
    except ValueError:
        return None
