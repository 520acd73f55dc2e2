import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from handcue.errors import InputError, LimitError
from handcue.hand import axes
from handcue.hand.frame import Frame, Hand
from handcue.limits import MAX_MESSAGE_BYTES
from handcue.sources.decoder import Decoder
from handcue.sources.messages import FrameMessage, Header, parse
from handcue.sources.recording import read_header, read_recording, write_recording

CAMERA = '{"layout": "camera"}\n'


def line(t, *hands, **fields):
    return json.dumps({"t": t, "hands": [{"joints": hand.tolist(), **fields} for hand in hands]}) + "\n"


def lines(joints, step=0.04, **fields):
    return "".join(line(i * step, hand, **fields) for i, hand in enumerate(joints))


def picture(size, kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", size, (250, 0, 0)).save(file, kind)
    return base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recording_is_known_by_its_content(read, swipe, assert_is_swipe, encoding):
    content = (CAMERA + lines(swipe * 1000, side="Left") + '\n{"type": "end"}').replace("\n", "\r\n")
    frames = read(content.encode(encoding))
    assert_is_swipe(frames, 0.04)
    assert frames[0].hands[0].side == "left"


def test_the_header_wins_over_the_mirrored_option_only_if_it_speaks(read, landmarks):
    def travel(**header):
        first = json.dumps({"layout": "mediapipe", "width": 640, "height": 480, **header})
        frames = read(f"{first}\n{lines(landmarks)}", mirrored=True)
        return frames[-1].hands[0].image[0, 0] - frames[0].hands[0].image[0, 0]

    assert (travel(mirrored=False), travel()) == pytest.approx((0.44, -0.44))


def test_frames_are_stored_whole(tmp_path, swipe):
    metric = axes.from_camera(swipe, axes.View())
    crop = np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8)
    full, plain = Hand(axes.project(metric[0]) * 1.2, metric[0], crop, "left"), Hand(axes.project(metric[5]))
    path = tmp_path / "take.jsonl"

    def frames():
        yield from (Frame(1.5e9), Frame(1.5e9 + 0.033, (full, plain)))
        assert len(list(read_recording(path))) == 2, "readable while it is being written"

    assert write_recording(path, frames(), subject="ana") == 2
    empty, both = read_recording(path)
    assert (read_header(path).subject, empty.hands, both.t) == ("ana", (), 1.5e9 + 0.033)
    for stored, hand in zip(both.hands, (full, plain), strict=True):
        np.testing.assert_allclose(stored.image, hand.image, atol=1e-4)
        np.testing.assert_equal(stored.crop, hand.crop)
        assert stored.side == hand.side
    np.testing.assert_allclose(both.hands[0].metric, full.metric, atol=1e-5)
    assert both.hands[1].metric is None


def test_a_stream_and_a_long_file_give_the_same_frames(read, swipe):
    content = "".join(line(i / 30, *swipe[i % 9 : i % 9 + i % 3]) for i in range(400))
    decoder = Decoder(Header(layout="camera"))
    for message, frame in zip(content.splitlines(), read(CAMERA + content), strict=True):
        streamed = decoder.decode(parse(FrameMessage, message))
        np.testing.assert_equal(
            [hand.metric for hand in streamed.hands], [hand.metric for hand in frame.hands]
        )


def test_broken_hands_and_repeated_times_are_left_out(read, swipe):
    hand = swipe[0]
    broken = [hand * np.nan, hand * 0, hand * 1e300, hand - (0, 0, 0.5), np.full((21, 3), None)]
    content = lines(swipe) + line(1, *broken, hand) + line(1, hand, hand) + line(2)
    assert [(frame.t, len(frame.hands)) for frame in read(CAMERA + content)[12:]] == [(1, 1), (2, 0)]


def test_a_stream_of_no_hands_is_told_and_recovers(swipe):
    decoder = Decoder(Header(layout="camera"))
    noise = np.random.default_rng(0).random((59, 21, 3)) / 10 + 0.3
    messages = [parse(FrameMessage, text) for text in lines([*noise, *[swipe[0]] * 60]).splitlines()]
    outcomes = []
    for message in messages:
        try:
            outcomes.append(len(decoder.decode(message).hands))
        except InputError:
            outcomes.append("refused")
    assert outcomes[29:] == ["refused", *[0] * 29] * 2 + [1] * 30


REFUSED = {
    "line 1: layout: start with a header": lambda j: lines(j),
    "line 1: version: 2 is newer": lambda j: '{"layout": "camera", "version": 2}',
    "line 1: .*width and height": lambda j: '{"layout": "mediapipe"}',
    "there is no frame": lambda j: CAMERA,
    "only one frame": lambda j: CAMERA + lines(j, step=0),
    "every hand is empty": lambda j: CAMERA + lines(j * np.nan),
    "line 13: cut short": lambda j: CAMERA + lines(j)[:-30],
    "line 3: t: -0.04 comes after": lambda j: CAMERA + lines(j, step=-0.04),
    "not milliseconds": lambda j: CAMERA + lines(j, step=33),
    "line 2: t: .*finite": lambda j: CAMERA + line(np.nan),
    "line 2: a frame needs hands": lambda j: CAMERA + '{"t": 0, "hand": []}',
    "line 2: hands.0.joints: .*at least 21": lambda j: CAMERA + lines(j[:, :20]),
    "line 2: hands.0.crop: give 40x40": lambda j: CAMERA + lines(j, crop="AAAA"),
    "line 2: image: .*layout image": lambda j: CAMERA + '{"t": 0, "image": "AAAA"}',
    "not in front of the camera": lambda j: CAMERA + lines(-j),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_named(read, swipe, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message](swipe))


def test_limits(read, swipe):
    for content, message in [
        (line(0, *swipe), "8 in a frame"),
        ('{"t": 0, "hands": ' + "[" * 5000, "nesting"),
        (" " * MAX_MESSAGE_BYTES + line(0), "bytes in line 2"),
    ]:
        with pytest.raises(LimitError, match=message):
            read(CAMERA + content)


def test_pictures_go_to_the_tracker():
    seen = []
    decoder = Decoder(Header(layout="image"), lambda t, rgb: seen.append(rgb) or Frame(t))

    def send(t, image):
        return decoder.decode(parse(FrameMessage, json.dumps({"t": t, "image": image})))

    with pytest.raises(LimitError, match="pixels a side"):
        send(0, picture((5000, 1)))
    with pytest.raises(InputError, match="damaged or cut short"):
        send(1, picture((64, 48))[:80])
    assert send(2, picture((64, 48))).t == 2
    assert send(3, "data:image/jpeg;base64," + picture((64, 48), "JPEG")).t == 3
    np.testing.assert_allclose(seen, np.broadcast_to((250, 0, 0), (2, 48, 64, 3)), atol=3)


def test_the_first_real_recordings_of_each_set_keep_their_hands(data):
    sets = list((data / "streams").iterdir())
    assert sets
    for folder in sets:
        for path in sorted(folder.rglob("*.jsonl"))[:2]:
            assert sum(len(frame.hands) for frame in read_recording(path)) == path.read_text().count(
                '"joints"'
            )
