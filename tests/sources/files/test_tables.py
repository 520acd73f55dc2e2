import io

import numpy as np
import pytest

from handcue.errors import InputError, LimitError
from handcue.sources import tables

NAMES = [f"{axis}{joint}" for joint in range(21) for axis in "xyz"]
PARTS = [
    f"{finger}_{part}"
    for finger in ("INDEX", "MIDDLE", "RING", "PINKY")
    for part in ("MCP", "PIP", "DIP", "TIP")
]
WORDS = [
    f"{joint}.{axis}"
    for joint in ("WRIST", "THUMB_CMC", "THUMB_MCP", "THUMB_IP", "THUMB_TIP", *PARTS)
    for axis in "xyz"
]


def text(joints, separator=",", header=(), before=lambda i: [], after=lambda i: [], number=repr):
    rows = [[*before(i), *map(number, row.ravel().tolist()), *after(i)] for i, row in enumerate(joints)]
    return "".join(separator.join(map(str, row)) + "\n" for row in ([header] if header else []) + rows)


def comma(value):
    return repr(value).replace(".", ",")


def in_order(joints, names):
    order = np.argsort(names)
    return text(joints.reshape(12, -1)[:, order], header=sorted(names))


SAVED = {
    "commas": text,
    "tabs": lambda j: text(j, "\t"),
    "spaces": lambda j: text(j, "  "),
    "comma and space": lambda j: text(j, ", "),
    "semicolons, decimal commas": lambda j: text(j, ";", number=comma),
    "spaces, decimal commas": lambda j: text(j, " ", number=comma),
    "quoted decimal commas": lambda j: text(j, number=lambda v: f'"{comma(v)}"'),
    "millimetres": lambda j: text(j * 1000),
    "centimetres": lambda j: text(j * 100),
    "22 joints": lambda j: text(np.insert(j, 1, j[:, 0], axis=1)),
    "title and header": lambda j: "Take 3, 2024\n\n" + text(j, header=NAMES),
    "units under the header": lambda j: ",".join(NAMES) + "\n" + text(j, header=["m"] * 63),
    "numpy's header": lambda j: text(j, " ", header=["#", "frame", *NAMES], before=lambda i: [i]),
    "pandas": lambda j: text(j, header=["", *range(63)], before=lambda i: [i]),
    "R": lambda j: text(j, header=NAMES, before=lambda i: [f'"{i + 1}"']),
    "Total row": lambda j: text(j, before=lambda i: [i]) + text([j.sum(0)], before=lambda i: ["Total"]),
    "header repeated": lambda j: text(j[:6], header=[*range(63)]) + text(j[6:], header=[*range(63)]),
    "index first": lambda j: text(j, before=lambda i: [i + 1]),
    "class last": lambda j: text(j, after=lambda i: [7]),
    "label last": lambda j: text(j, after=lambda i: ["swipe right"]),
    "other named columns": lambda j: text(j, header=[*NAMES, "a", "b", "c"], after=lambda i: [i, i / 2, 1]),
    "numbered names, sorted": lambda j: in_order(j, NAMES),
    "joint names, sorted": lambda j: in_order(j, WORDS),
    "trailing separators": lambda j: text(j).replace("\n", ",\n") + ",,,\n",
    "spaces, trailing commas": lambda j: text(j, " ").replace("\n", ",\n"),
    "blank rows, CRLF": lambda j: text(j).replace("\n", "\r\n\r\n"),
    "BOM": lambda j: text(j).encode("utf-8-sig"),
    "UTF-16": lambda j: text(j, "\t", header=NAMES).encode("utf-16"),
    "Windows-1252 title": lambda j: ("Geste répété\n" + text(j)).encode("cp1252"),
    "clock rounded to seconds": lambda j: text(
        j, header=["time", *NAMES], before=lambda i: [f"10:00:0{i // 8}"]
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, swipe, assert_is_swipe, save):
    assert_is_swipe(read(save(swipe), layout="camera"))


@pytest.mark.parametrize("header", [(), ("frame", "Time", *NAMES)], ids=["bare", "named"])
@pytest.mark.parametrize(
    "stamp",
    [
        lambda i: i * 0.05,
        lambda i: i * 50,
        lambda i: 1_800_000_000_000_000 + i * 50_000,
        lambda i: f"01/03/2024 10:00:00.{i * 50:03}",
    ],
    ids=["s", "ms", "unix us", "date"],
)
def test_a_time_column_times_the_frames(read, swipe, assert_is_swipe, stamp, header):
    assert_is_swipe(read(text(swipe, header=header, before=lambda i: [i, stamp(i)]), layout="camera"), 0.05)


def test_a_time_column_may_come_last(read, swipe, assert_is_swipe):
    rising = swipe[::-1]
    assert_is_swipe(read(text(rising, after=lambda i: [i / 10]), layout="camera")[::-1], -0.1)


def test_frame_numbers_keep_their_gaps_at_the_given_rate(read, swipe):
    frames = read(text(swipe[:4], before=lambda i: [(5, 6, 9, 10)[i]]), layout="camera", fps=10)
    assert [frame.t for frame in frames] == pytest.approx([0, 0.1, 0.4, 0.5])


@pytest.mark.parametrize("lost", ["3" + ",nan" * 63, "3" + ",0" * 63, "3" + "," * 63, "3"])
def test_a_row_without_a_hand_is_an_empty_frame(read, swipe, lost):
    rows = text(swipe, before=lambda i: [i]).splitlines()
    rows[3] = lost
    assert [len(frame.hands) for frame in read("\n".join(rows), layout="camera")] == [1] * 3 + [0] + [1] * 8


REFUSED = {
    "the file is empty": lambda j: " \n",
    "no rows of numbers": lambda j: ",".join(NAMES),
    "only one frame": lambda j: text(j[:1]),
    "every hand is empty, NaN": lambda j: text(j * np.nan),
    "NaN or zero": lambda j: text(j * 0),
    "line 12 has .* cut short": lambda j: text(j)[:-200],
    "line 1, column 1: '#REF!'": lambda j: text(j).replace("0.11", "#REF!", 1),
    "line 5: t is missing or goes back": lambda j: text(
        j, header=["t", *NAMES], before=lambda i: [i % 3 / 30]
    ),
    "rows have 42 numbers": lambda j: text(j[..., :2]),
    "rows have 65 numbers": lambda j: text(
        np.insert(j, 1, j[:, 0], axis=1).reshape(12, -1)[:, :-1] * np.c_[[1, 1.1] * 6]
    ),
    "names 21 x, 21 y and 20 z": lambda j: text(
        j.reshape(12, -1)[:, :-1], header=["a", *NAMES[:-1]], before=lambda i: [i]
    ),
    "shape of a hand": lambda j: text(j, before=lambda i: [i, i / 30, 7]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_table_that_cannot_be_trusted_is_refused(read, swipe, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message](swipe), layout="camera")


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("shape", [(12, 21, 3), (12, 63), (12, 1, 21, 3)])
def test_arrays(read, swipe, assert_is_swipe, shape):
    assert_is_swipe(read(npy(swipe.reshape(shape).astype(">f4")), layout="camera"))


def test_arrays_that_are_not_frames_of_joints_are_refused(read, swipe):
    for content, message in [
        (npy(swipe)[:-8], "cut short"),
        (npy(swipe.astype(object)), "holds objects"),
        (npy(swipe[0]), r"shape \(21, 3\)"),
        (npy(swipe.transpose(0, 2, 1)), r"shape \(12, 3, 21\)"),
        (npy(swipe[:0]), "empty"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, layout="camera")


@pytest.mark.parametrize("save", [text, npy])
def test_too_many_frames(read, swipe, monkeypatch, save):
    monkeypatch.setattr(tables, "MAX_TABLE_FRAMES", 11)
    assert len(read(save(swipe[:11]), layout="camera")) == 11
    with pytest.raises(LimitError, match="11 frames"):
        read(save(swipe), layout="camera")
