from dataclasses import replace

import pytest

from handcue.errors import InputError
from handcue.hand.axes import reflect
from handcue.hand.frame import Frame, Hand
from handcue.recognition.ensemble import classify
from handcue.sources.files import read_frames
from handcue.sources.synthetic import performance
from handcue_training.datasets.take import take_of
from handcue_training.evaluation.conditions import with_noisy_depth

FRAMES = [frame for frame in performance("swipe_left") if frame.hands]


def changed(frames, **fields):
    return [Frame(frame.t, (replace(frame.hands[0], **fields),)) for frame in frames]


@pytest.mark.parametrize(
    ("frames", "signals"),
    [
        (FRAMES, {"image", "metric", "depth"}),
        (changed(FRAMES, crop=None), {"image", "metric"}),
        (FRAMES[:10] + changed(FRAMES[10:], crop=None), {"image", "metric"}),
        (changed(FRAMES, crop=None, metric=None), {"image"}),
    ],
)
def test_members_are_picked_by_the_signals_present(bundle, frames, signals):
    result = classify(bundle, frames)
    live = [member for member in bundle.manifest.members if member.live_weight]
    assert result.members == tuple(member.name for member in live if set(member.signals) <= signals)
    assert (result.label, result.fingers, result.gesture) == ("swipe_left", "whole", True)
    assert list(result.probabilities) == list(bundle.labels)
    assert sum(result.probabilities.values()) == pytest.approx(1, abs=1e-4)


def test_members_that_know_only_shrec17_vote_on_its_clips(bundle, data):
    for subject in 3, 7, 10:
        folder = data / f"shrec17/gesture_7/finger_1/subject_{subject}/essai_1"
        result = classify(bundle, read_frames(folder))
        assert result.members == tuple(member.name for member in bundle.manifest.members)
        result = classify(bundle, read_frames(folder / "skeletons_world.txt"))
        assert result.members == tuple(m.name for m in bundle.manifest.members if "depth" not in m.signals)


def test_depth_seldom_changes_the_label_of_a_clip_from_mediapipe(bundle, data):
    paths = sorted((data / "streams/nvgesture").glob("person_[89]/swipe_*.jsonl"))
    takes = [take_of(path.stem, "recording", list(read_frames(path)), ()) for path in paths]
    takes = [take for take in takes if take.seen_share > 0.75]
    same = [
        classify(bundle, take.frames()).label == classify(bundle, with_noisy_depth(take).frames()).label
        for take in takes
    ]
    assert len(same) >= 20 and sum(same) >= 0.9 * len(same)


def test_a_still_hand_is_no_gesture(bundle):
    assert not classify(bundle, [replace(FRAMES[0], t=n / 30) for n in range(60)]).gesture


def test_a_long_wait_before_the_gesture_changes_nothing(bundle):
    waiting = [replace(FRAMES[0], t=n / 30) for n in range(-600, 0)]
    assert classify(bundle, waiting + FRAMES).probabilities == pytest.approx(
        classify(bundle, FRAMES).probabilities
    )


def test_a_left_hand_s_probabilities_are_mirrored(bundle):
    right = changed(FRAMES, crop=None, metric=None)
    left = [Frame(frame.t, (Hand(reflect(frame.hands[0].image)),)) for frame in right]
    assert (
        classify(bundle, left).probabilities["swipe_right"]
        == classify(bundle, right).probabilities["swipe_left"]
    )


def test_of_two_hands_the_moving_one_is_taken(bundle):
    resting = Hand(reflect(FRAMES[0].hands[0].image) - (0.6, 0, 0))
    assert classify(bundle, [Frame(f.t, (resting, *f.hands)) for f in FRAMES]).label == "swipe_left"


@pytest.mark.parametrize("frames", [[], [Frame(0), Frame(1)], FRAMES[:1]])
def test_a_clip_with_no_usable_hand_gets_no_label(bundle, frames):
    with pytest.raises(InputError, match="give a clip"):
        classify(bundle, frames)
