"""Behaviour of the live path, on the synthetic hand. None of this is evidence of accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from handcue.errors import InputError
from handcue.hand.axes import project, reflect
from handcue.hand.frame import Frame, Hand
from handcue.hand.zone import Zone
from handcue.recognition.events import Enter, Gesture, Leave
from handcue.recognition.recognizer import Recognizer, Tuning, spot
from handcue.sources.synthetic import TOUR, performance
from handcue.synthetic import postures
from handcue.synthetic.gestures import perform
from handcue.synthetic.idling import enter, leave
from handcue.synthetic.kinematics import X, Y
from handcue.synthetic.performer import Performer


def gestures(bundle, frames, **tuning):
    return [event for event in spot(bundle, frames, Tuning(**tuning)) if isinstance(event, Gesture)]


def labels(bundle, frames, **tuning):
    return [event.label for event in gestures(bundle, frames, **tuning)]


def film(performer, times=None, left=False, side=None, shift=(0, 0, 0)):
    times = np.arange(0, performer.t, 1 / 30) if times is None else times
    joints = performer.joints(times) + np.float32(shift)
    joints = reflect(joints) if left else joints
    return [Frame(t, (Hand(project(j), j, side=side),)) for t, j in zip(times.tolist(), joints, strict=True)]


def performing(*names):
    performer = Performer()
    for name in names:
        perform(performer, name)
    return performer


def holding_still():
    performer = Performer()
    performer.settle(performer.at_home() + postures.open_hand(performer) + postures.upright(performer))
    performer.wait(1)
    return performer


@pytest.mark.parametrize("label", TOUR)
def test_each_gesture_of_the_demo_gives_its_one_event(bundle, label):
    assert labels(bundle, performance(label)) == [label]


@pytest.mark.parametrize("side", ["left", None])
@pytest.mark.parametrize(
    ("label", "mirrored"), [("swipe_left", "swipe_right"), ("rotate_cw", "rotate_ccw"), ("grab", "grab")]
)
def test_a_left_hand_gives_the_mirror_image(bundle, label, mirrored, side):
    [event] = gestures(bundle, film(performing(label), left=True, side=side))
    assert (event.label, event.hand) == (mirrored, "left")


def test_an_event_says_when_the_gesture_was(bundle):
    performer = performing("swipe_right")
    enters, event, leaves = spot(bundle, film(performer))
    [stroke] = performer.strokes
    assert (type(enters), type(leaves)) == (Enter, Leave) and enters.track == event.track == leaves.track
    assert (event.start, event.end) == pytest.approx((stroke.start, stroke.end), abs=0.25)
    assert event.end <= event.t < stroke.end + 0.7


@pytest.mark.parametrize("fps", [10, 15, 30, 90])
def test_uneven_frames_at_any_rate(bundle, fps):
    performer = performing("swipe_left", "grab")
    times = np.cumsum(np.random.default_rng(fps).uniform(0.5, 1.5, round(performer.t * fps)) / fps)
    assert labels(bundle, film(performer, times)) == ["swipe_left", "grab"]


def test_three_quick_swipes_are_three_events(bundle):
    performer, stroke = holding_still(), postures.pose_of({X: -0.2})
    for _ in range(3):
        performer.move(stroke, 0.25)
        performer.move(-stroke, 0.45)
        performer.wait(0.15)
    performer.wait(1)
    assert labels(bundle, film(performer)) == ["swipe_left"] * 3


@pytest.mark.parametrize(
    ("axis", "sign", "label"), [(X, -1, "swipe_left"), (Y, 1, "swipe_up"), (Y, -1, "swipe_down")]
)
def test_one_gesture_does_not_hide_the_next(bundle, axis, sign, label):
    performer = performing("swipe_left")
    performer.move(postures.pose_of({axis: sign * 0.16}), 0.35)
    performer.wait(1.5)
    assert labels(bundle, film(performer)) == ["swipe_left", label]


@pytest.mark.parametrize(("metres", "seconds"), [(0.02, 0.4), (0.08, 1.8), (0.14, 3.0)])
@pytest.mark.parametrize("axis", [X, Y])
def test_moving_the_hand_a_little_or_slowly_is_no_swipe(bundle, axis, metres, seconds):
    performer = holding_still()
    for sign in 1, -1:
        performer.move(postures.pose_of({axis: sign * metres}), seconds)
        performer.wait(3)
    assert labels(bundle, film(performer)) == []


def test_losing_the_hand_in_mid_stroke_keeps_the_track_and_the_gesture(bundle):
    performer = performing("swipe_left")
    middle = (performer.strokes[0].start + performer.strokes[0].end) / 2
    frames = [Frame(f.t) if abs(f.t - middle) < 0.1 else f for f in film(performer)]
    assert [type(event) for event in spot(bundle, frames)] == [Enter, Gesture, Leave]


@pytest.mark.parametrize("empty_frames", [0, 60])
def test_a_swipe_may_end_outside_the_picture(bundle, empty_frames):
    performer = holding_still()
    performer.move(postures.pose_of({X: 0.35}), 0.5)
    frames = film(performer)[:-5]
    frames += [Frame(frames[-1].t + (1 + n) / 30) for n in range(empty_frames)]
    assert labels(bundle, frames) == ["swipe_right"]


def test_raising_and_lowering_the_hand_is_no_gesture(bundle):
    performer = Performer()
    enter(performer)
    performer.wait(1.5)
    leave(performer)
    assert [type(event) for event in spot(bundle, film(performer))] == [Enter, Leave]


def test_ten_minutes_of_a_trembling_hand_are_silent(bundle):
    rng, times = np.random.default_rng(1), np.arange(0, 600, 1 / 30)
    tremor = 0.002 * np.sin(2 * np.pi * times[:, None] * (7.0, 9.0, 5.0)) + 0.005 * np.sin(
        times[:, None] * (0.7, 1.1, 0.4)
    )
    shift = tremor[:, None] + rng.normal(0, 0.0012, (len(times), 22, 3))
    assert labels(bundle, film(holding_still(), times, shift=shift)) == []


def test_two_hands_keep_their_identities_in_any_order(bundle):
    times = np.arange(0, 4, 1 / 30)
    right = film(performing("swipe_up"), times, shift=(0.15, 0, 0))
    left = film(performing("grab"), times, left=True, shift=(0.15, 0, 0))
    frames = [
        Frame(r.t, (r.hands + le.hands)[:: (-1) ** n])
        for n, (r, le) in enumerate(zip(right, left, strict=True))
    ]
    found = {(event.track, event.hand, event.label) for event in gestures(bundle, frames)}
    assert found == {(1, "right", "swipe_up"), (2, "left", "grab")}


@pytest.mark.parametrize("side", ["right", None])
@pytest.mark.parametrize("wait_s", [1.2, 1.7, 1.85, 3])
def test_a_wrong_first_vote_is_put_right_and_loses_no_gesture(bundle, side, wait_s):
    performer = holding_still()
    performer.wait(wait_s)
    performer.move(postures.pose_of({X: 0.2}), 0.35)
    performer.wait(4)
    frames = film(performer, side="left")[:15] + film(performer, side=side)[15:]
    events = list(spot(bundle, frames))
    tracks = [(type(e), e.track, e.hand) for e in events if not isinstance(e, Gesture)]
    assert tracks == [(Enter, 1, "left"), (Leave, 1, "left"), (Enter, 2, "right"), (Leave, 2, "right")]
    assert [e.label for e in events if isinstance(e, Gesture)] == ["swipe_right"]


def test_a_side_that_is_wrong_for_a_moment_keeps_the_track(bundle):
    times = np.arange(0, 8, 1 / 30)
    right, left = (film(holding_still(), times, side=side) for side in ("right", "left"))
    events = spot(bundle, right[:90] + left[90:135] + right[135:])
    assert [(type(e), e.hand) for e in events] == [(Enter, "right"), (Leave, "right")]


def test_a_hand_behind_the_zone_does_not_count(bundle):
    frames = film(performing("swipe_left"), shift=(0, 0, 1.5))
    assert list(spot(bundle, frames)) == []
    assert labels(bundle, frames, zone=Zone(far_m=3)) == ["swipe_left"]


def test_only_enabled_labels_are_reported(bundle):
    assert labels(bundle, film(performing("swipe_x", "swipe_left")), labels=["swipe_left"]) == ["swipe_left"]


def test_sensitivity_decides_on_faint_gestures(bundle):
    def found(sensitivity):
        count = 0
        for metres in np.linspace(0.02, 0.12, 21):
            performer = holding_still()
            performer.move(postures.pose_of({X: metres}), 0.4)
            performer.wait(1)
            count += len(labels(bundle, film(performer), sensitivity=sensitivity))
        return count

    assert found(0) < found(1)


@pytest.mark.parametrize(
    ("tuning", "cure"), [({"labels": ["wave"]}, "choose from"), ({"sensitivity": 2}, "0 to 1")]
)
def test_bad_tuning_is_refused(bundle, tuning, cure):
    with pytest.raises(InputError, match=cure):
        Recognizer(bundle, Tuning(**tuning))


def test_the_age_of_the_clock_changes_nothing(bundle):
    frames, later_s = list(performance("swipe_left")), 180 * 86400
    [now], [later] = gestures(bundle, frames), gestures(bundle, [replace(f, t=f.t + later_s) for f in frames])
    assert (later.label, later.t - later_s, later.confidence) == pytest.approx(
        (now.label, now.t, now.confidence)
    )


def test_a_clock_that_restarts_starts_afresh(bundle):
    frames = film(performing("grab"))
    assert [(event.track, event.label) for event in gestures(bundle, frames + frames)] == [
        (1, "grab"),
        (2, "grab"),
    ]


def test_a_hand_that_flickers_for_one_frame_is_not_announced(bundle):
    frames = [frame if n == 5 else Frame(frame.t) for n, frame in enumerate(film(performing("grab")))]
    assert list(spot(bundle, frames)) == []


def test_wrong_depth_cannot_silence_or_overturn_a_clear_gesture(bundle):
    misleading = [frame.hands[0] for frame in performance("swipe_right") if frame.hands]
    frames = [
        Frame(frame.t, (replace(other, image=frame.hands[0].image),))
        for frame, other in zip(performance("swipe_left"), misleading, strict=False)
    ]
    assert labels(bundle, frames) == ["swipe_left"]
