import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handcue.errors import InputError, LimitError
from handcue.sources import files, text
from handcue.sources.decoder import Decoder
from handcue.sources.files import ReadOptions, read_frames
from handcue.sources.messages import FrameMessage, Header, parse

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
NOISE = [b",", b";", b"\n", b'"', b"nan", b"1e999", b"1e300", b"-", b"\0", b"[", b"null", b"#", b"\xff"]


@pytest.fixture(scope="module")
def samples(dhg_swipe):
    rows = np.c_[np.arange(4) / 25, dhg_swipe[:4].reshape(4, -1)]
    names = ",".join(["t", *(f"{axis}{joint}" for joint in range(22) for axis in "xyz")])
    np.savetxt(table := io.BytesIO(), rows, "%.4f", ",", header=names, comments="")
    np.savetxt(bare := io.BytesIO(), rows, "%.4f")
    np.save(array := io.BytesIO(), rows)
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr(zipfile.ZipInfo("skeletons_world.txt"), bare.getvalue(), zipfile.ZIP_DEFLATED)
    frames = (
        {"t": t, "hands": [{"joints": joints.round(4).tolist()}]} for t, joints in enumerate(dhg_swipe[:4])
    )
    recording = "\n".join(map(json.dumps, [{"layout": "dhg"}, *frames])).encode()
    return [recording, *(file.getvalue() for file in (table, bare, array, archive))]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", range(5), ids=["recording", "table", "bare table", "array", "zip"])
@seeded
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 40), st.sampled_from(NOISE) | st.binary(max_size=4)),
        max_size=3,
    )
)
def test_damage_gives_sound_frames_or_one_line(read, samples, kind, edits):
    content = samples[kind]
    for place, removed, inserted in edits:
        start = int(place * len(content))
        content = content[:start] + inserted + content[start + removed :]
    with contextlib.suppress(*[InputError] if edits else []):
        frames = read(content, layout="dhg")
        assert (np.diff([frame.t for frame in frames]) > 0).all()
        assert all(np.isfinite([hand.image, hand.metric]).all() for frame in frames for hand in frame.hands)


@seeded
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=70),
    st.sampled_from([(",", "."), (", ", "."), *((gap, mark) for gap in ";\t " for mark in ".,")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_row_of_numbers_survives_any_dialect(numbers, dialect, encoding):
    separator, mark = dialect
    line = separator.join(repr(number).replace(".", mark) for number in numbers)
    [(_, cells)] = text.read_rows(io.BytesIO(line.encode(encoding)))
    assert [text.to_number(cell) for cell in cells] == numbers


def test_paths_and_kinds_that_cannot_be_read(tmp_path, read):
    with pytest.raises(InputError, match=r"cannot read .*absent\.csv"):
        list(read_frames(tmp_path / "absent.csv"))
    with pytest.raises(InputError, match="give a DHG or SHREC'17 sequence"):
        list(read_frames(tmp_path))
    for content in (b"\x89PNG\r\n\x1a\n\0\0\0\r", b"\xff\xd8\xff\xe0\0\x10JFIF", b"\x80\x04\x95\x01\0\0"):
        with pytest.raises(InputError, match="this kind of file cannot be read"):
            read(content)


@pytest.mark.parametrize("options", [{"fps": 0}, {"fps": float("nan")}, {"size": (0, 480)}])
def test_impossible_options_are_named(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        ReadOptions(**options)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(files, "MAX_FRAMES"), (files, "MAX_TABLE_BYTES"), (text, "MAX_LINES"), (text, "MAX_TABLE_COLUMNS")],
)
def test_limits(read, samples, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(LimitError, match="limit of 3 "):
        read(samples[1], layout="dhg")


def test_a_video_without_a_name_is_tracked(data, read):
    frames = read((data / "video/swipe_left.gif").read_bytes(), mirrored=True)
    x = [frame.hands[0].image[:, 0].mean() for frame in frames if frame.hands]
    assert -np.diff(x).min() > 0.03
    assert {hand.side for frame in frames for hand in frame.hands} == {"right"}


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["joints", "side"]), inner),
    max_leaves=6,
)


@seeded
@given(st.sampled_from(["t", "hands", "image", "joints", "side", "metric", "crop"]), JSON)
def test_any_value_in_any_field_gives_a_frame_or_one_line_that_names_a_field(swipe, field, value):
    hand = {"joints": swipe[0].tolist()}
    message = {"t": 1, "hands": [hand]}
    (message if field in ("t", "hands", "image") else hand)[field] = value
    try:
        frame = Decoder(Header(layout="camera")).decode(parse(FrameMessage, json.dumps(message)))
    except InputError as error:
        assert field in str(error) and len(str(error).splitlines()) == 1
    else:
        assert np.isfinite(frame.t) and all(np.isfinite(hand.metric).all() for hand in frame.hands)


@seeded
@given(
    st.lists(
        st.lists(st.sampled_from([*'09.,;\t -+e_#"', "nan", "inf"]), min_size=1).map("".join), min_size=1
    )
)
def test_the_fast_reader_of_numbers_agrees_with_the_careful_one(lines):
    lines = [line for line in lines if line.strip()] or ["0"]
    for block in lines, *([line] for line in lines):
        if (fast := text.plain_numbers(block)) is not None:
            careful = [
                [text.to_number(cell) for cell in cells] for _, cells in text.split_rows(enumerate(block))
            ]
            np.testing.assert_equal(fast.tolist(), careful)
