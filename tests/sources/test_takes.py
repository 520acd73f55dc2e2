import numpy as np
import pytest

from handcue.hand.frame import Frame, Hand
from handcue.sources import takes
from handcue.sources.files import read_frames
from handcue.sources.labels import Annotation, labels_path, read_labels
from handcue.sources.live import Status
from handcue.sources.preview import Preview
from handcue.sources.prompts import Prompt, Spoilt, attempt, script
from handcue.sources.recording import read_header
from handcue.sources.synthetic import performance

HAND = next(performance("swipe_left")).hands[0]
SWIPE, IDLE = Prompt("swipe_right", "", 2), Prompt("none", "", 2)


def camera(travel=0.3, absent=(0, 0), breaks_at=None):
    """An empty second, then a hand that moves a second after the cue. The clock is old."""
    for number in range(400):
        t = number / 32
        shift = np.float32([travel * np.clip(t - 4, 0, 0.5) * 2, 0, 0])
        shown = t >= 1 and not absent[0] < t < absent[1]
        if t == breaks_at:
            yield Status("waiting", "unplugged")
        yield Frame(1e7 + t, (Hand(HAND.image + shift, side="right"),) * shown)


def test_each_round_has_every_gesture_and_some_idling():
    labels = [prompt.label for prompt in script(list("abcdef"), 3, 2)]
    assert (
        all(sorted(labels[i : i + 8]) == [*"abcdef", "none", "none"] for i in (0, 8, 16))
        and len(labels) == 24
    )


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"travel": 0.01}, "did not move"),
        ({"absent": (3.2, 4.9)}, "out of view"),
        ({"breaks_at": 4}, "broke off"),
    ],
)
def test_an_attempt_that_would_teach_something_false_is_spoilt(fault, reason):
    with pytest.raises(Spoilt, match=reason):
        attempt(SWIPE, camera(**fault), print)


def test_a_take_has_its_label_on_its_own_clock(tmp_path):
    said = []
    shown = attempt(SWIPE, camera(), said.append)
    path = takes.save_take(tmp_path, shown, "ana", "one", [Preview(1e7, b"early"), Preview(1e7 + 2, b"kept")])
    assert said == ["Get ready...", "Go!", "Relax."]
    assert read_labels(labels_path(path)) == [Annotation("swipe_right", 2, 4, "one")]
    frames = list(read_frames(path))
    assert (frames[0].t, frames[-1].t, read_header(path).subject) == (0, 5.5, "ana")
    assert {p.name: p.read_bytes() for p in tmp_path.rglob("*.jpg")} == {"01.000.jpg": b"kept"}


def test_nothing_is_overwritten(tmp_path):
    names = ["none_001.jsonl", "none_002.labels.csv"]
    for name in names:
        (tmp_path / name).write_text("mine")
    (tmp_path / "none_003.pictures").mkdir()
    still = attempt(IDLE, camera(travel=0), print)
    assert [takes.save_take(tmp_path, still).stem for _ in range(2)] == ["none_004", "none_005"]
    assert [(tmp_path / name).read_text() for name in names] == ["mine"] * 2


def test_a_take_is_whole_or_absent(tmp_path, monkeypatch):
    def write_half(path, frames, subject):
        path.write_text("{")
        assert not list(tmp_path.glob("*.jsonl")), "what a kill would leave"
        raise KeyboardInterrupt

    monkeypatch.setattr(takes, "write_recording", write_half)
    with pytest.raises(KeyboardInterrupt):
        takes.save_take(tmp_path, attempt(SWIPE, camera(), print))
    assert not list(tmp_path.iterdir())
