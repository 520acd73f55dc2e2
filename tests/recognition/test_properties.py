"""What the live path does with any input, whatever its weights."""

import gc
import os
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handcue.hand.axes import reflect
from handcue.hand.frame import Frame, Hand
from handcue.recognition.events import Enter, Gesture, Leave
from handcue.recognition.recognizer import Recognizer, spot
from handcue.sources.files import read_frames
from handcue.sources.recording import write_recording
from handcue.sources.synthetic import performance

seeded = settings(derandomize=True, deadline=None, max_examples=12, database=None)
LABELS = ("swipe_left", "swipe_up", "grab", "rotate_cw")
HANDS = int(os.environ.get("ENDURANCE_HANDS", 900))


@cache
def hands_of(label):
    return [frame.hands[0] for frame in performance(label) if frame.hands]


@st.composite
def streams(draw):
    """Gestures at any pace, broken off, unevenly timed, trembling and with frames lost."""
    rng, frames, t = np.random.default_rng(draw(st.integers(0, 999))), [], 0.0
    for label in draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=3)):
        step_s, lost = draw(st.sampled_from([0.033, 0.02, 0.06])), draw(st.sampled_from([0, 0.1, 0.5]))
        for hand in hands_of(label)[: draw(st.none() | st.integers(1, 90))]:
            t = round(t + step_s * rng.uniform(0.6, 1.4), 4)
            noisy = replace(hand, image=hand.image + rng.normal(0, 0.001, (22, 3)).astype(np.float32))
            frames.append(Frame(t, (noisy,) if rng.random() >= lost else ()))
        t += draw(st.sampled_from([0, 0.5, 3]))
    return frames


def summary(events, origin=0.0):
    return [(type(e), e.track, getattr(e, "label", None), round(e.t - origin, 4)) for e in events]


@seeded
@given(streams())
def test_events_are_in_order_and_each_gesture_lies_within_its_track(bundle, frames):
    events, times = list(spot(bundle, frames)), {frame.t for frame in frames}
    assert [event.t for event in events] == sorted(event.t for event in events)
    for track in {event.track for event in events}:
        first, *gestures, last = own = [event for event in events if event.track == track]
        assert (type(first), type(last)) == (Enter, Leave) and len({event.hand for event in own}) == 1
        for gesture in gestures:
            assert gesture.label in bundle.labels and 0 <= gesture.confidence <= 1
            assert frames[0].t <= gesture.start <= gesture.end <= gesture.t and gesture.t in times


@seeded
@given(streams(), st.floats(0, 1))
def test_no_event_depends_on_a_later_frame_or_on_an_earlier_break(bundle, frames, share):
    recognizer, cut = Recognizer(bundle), int(share * len(frames))
    whole = summary(spot(bundle, frames))
    before = summary(event for frame in frames[:cut] for event in recognizer.update(frame))
    assert before == whole[: len(before)]
    recognizer.finish()
    after = [event for frame in frames[cut:] for event in recognizer.update(frame)] + recognizer.finish()
    assert [row[::2] for row in summary(after)] == [row[::2] for row in summary(spot(bundle, frames[cut:]))]


@seeded
@given(streams())
def test_a_left_hand_gives_the_mirror_image(bundle, frames):
    def mirrored(hand):
        return Hand(reflect(hand.image), reflect(hand.metric), hand.crop[:, ::-1], "left")

    other = [Frame(frame.t, tuple(map(mirrored, frame.hands))) for frame in frames]
    opposite = {label.name: label.mirror for label in bundle.manifest.labels}
    expected = [
        (kind, track, opposite.get(label), t) for kind, track, label, t in summary(spot(bundle, frames))
    ]
    assert summary(spot(bundle, other)) == expected


@seeded
@given(streams(), st.sampled_from([180 * 86400, 1.8e9, -500]))
def test_a_recording_gives_the_same_events_at_any_age_of_the_clock(bundle, tmp_path_factory, frames, age_s):
    def events(origin):
        path = tmp_path_factory.getbasetemp() / "aged.jsonl"
        write_recording(path, [Frame(origin), *(replace(frame, t=frame.t + origin) for frame in frames)])
        return summary(spot(bundle, read_frames(path)), origin)

    assert events(age_s) == events(0)


@seeded
@given(st.sampled_from(LABELS), st.integers(0, 200), st.sampled_from([10, 30, 90]))
def test_a_hand_that_never_moves_makes_no_gesture(bundle, label, pose, fps):
    hand = hands_of(label)[pose % len(hands_of(label))]
    events = spot(bundle, (Frame(number / fps, (hand,)) for number in range(3 * fps)))
    assert [type(event) for event in events] == [Enter, Leave]


@pytest.mark.parametrize("seed", range(3))
def test_hands_that_jump_about_raise_nothing_and_every_one_leaves(bundle, seed):
    rng, poses = np.random.default_rng(seed), hands_of("grab")

    def anywhere():
        image = poses[rng.integers(len(poses))].image * rng.uniform(0.1, 4) + (*rng.normal(0, 0.5, 2), 0)
        return Hand(image.astype(np.float32), side=(None, "left", "right")[rng.integers(3)])

    frames = [Frame(t, tuple(anywhere() for _ in range(rng.integers(9)))) for t in np.arange(90) / 30]
    events = list(spot(bundle, frames))
    entered, left = (
        sorted(event.track for event in events if type(event) is kind) for kind in (Enter, Leave)
    )
    assert entered == left and entered
    assert all(np.isfinite(event.confidence) for event in events if isinstance(event, Gesture))


def test_memory_stays_flat_as_hands_come_and_go(bundle):
    """ENDURANCE_HANDS sets how many."""
    recognizer, visit, entered, blocks = Recognizer(bundle), hands_of("grab")[:3], 0, []
    for number in range(HANDS):
        for step, hand in enumerate(visit):
            events = recognizer.update(Frame(2.0 * number + 0.21 * step, (hand,)))
            entered += sum(isinstance(event, Enter) for event in events)
        if number in (HANDS // 3, HANDS - 1):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert entered == HANDS
    assert blocks[1] - blocks[0] < 300, "a single object kept for each hand would be twice this"
