import numpy as np
import pytest

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.recognition import ensemble
from handcue.recognition.events import Gesture
from handcue.recognition.recognizer import Recognizer, Tuning, spot
from handcue.sources.synthetic import TOUR, performance
from handcue.synthetic.kinematics import ROLL, X, Y
from handcue.synthetic.postures import pose_of
from handcue.teaching.clips import classify
from handcue.teaching.features import describe
from handcue.teaching.library import taught_from
from handcue.teaching.matcher import Bank, Matcher
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.stock import stock_pose
from handcue.teaching.templates import points_of

from .acting import (
    HORNS,
    POINTING,
    VICTORY,
    begin,
    circle,
    circles,
    film,
    labels,
    shape,
    show,
    still_joints,
    take_up,
)


def test_the_examples_decide_the_kind(taught):
    assert [gesture.kind for gesture in taught.gestures] == ["movement", "pose"]


@pytest.mark.parametrize(("size", "fps"), [(0.75, 30), (1.1, 12), (1.35, 60)])
def test_a_movement_is_one_event_and_no_built_in_one(bundle, taught, size, fps):
    performer = circle(begin(POINTING), size=size)
    [event] = [e for e in spot(bundle, film(performer, fps=fps), None, taught) if isinstance(e, Gesture)]
    assert (event.label, event.fingers) == ("circle", None)
    assert (event.start, event.end) == pytest.approx((0.6, performer.t - 0.8), abs=0.5)


def test_a_direction_stays_the_performers(bundle, taught):
    def found(turn, left):
        # Filming a left hand mirrors the path too.
        return labels(bundle, film(circle(begin(POINTING), -turn if left else turn), left), taught)

    assert found(1, left=True) == ["circle"]
    assert "circle" not in found(-1, left=True) + found(-1, left=False)


def rubbing(reach, fingers=HORNS):
    performer = begin(fingers)
    for way in 1, -1, 1, -1, 1, -1:
        performer.move(pose_of({X: way * reach, Y: way * reach}), 0.25)
    performer.wait(0.8)
    return performer


def test_a_small_movement_needs_its_motion_and_its_shape(bundle):
    clips = [film(rubbing(reach), seed=n) for n, reach in enumerate((0.016, 0.02, 0.024))]
    taught = Repertoire([taught_from("rub", clips)])
    assert labels(bundle, film(rubbing(0.018)), taught) == ["rub"]
    still = begin(HORNS)
    still.wait(4)
    for performer in still, show(begin(), HORNS, seconds=3), rubbing(0.02, shape("||||")):
        assert "rub" not in labels(bundle, film(performer), taught)


@pytest.mark.parametrize("metres", [0.16, 0.22])
def test_a_small_movement_does_not_take_the_place_of_a_swipe_in_its_shape(bundle, metres):
    def stroke(reach, seconds):
        performer = begin(POINTING)
        performer.move(pose_of({X: reach}), seconds)
        performer.wait(1.5)
        return film(performer)

    clips = [stroke(reach, 0.45) for reach in (0.03, 0.04, 0.05)]
    taught = Repertoire([taught_from("nudge", clips, "movement")])
    assert labels(bundle, stroke(0.04, 0.45), taught) == ["nudge"]
    assert labels(bundle, stroke(metres, 0.35), taught) == ["swipe_right"]


def test_opposite_circles_raise_each_others_bars_and_are_both_found(bundle):
    both = [taught_from("with", circles()), taught_from("against", circles(-1))]
    alone, together = (Repertoire(some).movements["right"]["with"].bars for some in (both[:1], both))
    assert (together > alone).all()
    performer = circle(begin(POINTING), -1)
    performer.wait(1)
    assert labels(bundle, film(circle(performer)), Repertoire(both)) == ["against", "with"]


def test_a_common_hand_shape_totals_more_by_chance_than_a_rare_one():
    def chance(fingers):
        gesture = taught_from("rub", [film(rubbing(0.02, fingers), seed=n) for n in range(3)])
        return Repertoire([gesture]).movements["right"]["rub"].chance.mean()

    assert chance(shape("||||")) > chance(HORNS) + 0.5


def test_one_example_is_enough_to_be_found(bundle):
    taught = Repertoire([taught_from("circle", circles()[:1])])
    assert labels(bundle, film(circle(begin(POINTING))), taught) == ["circle"]


def test_a_thumb_tells_two_poses_apart(bundle, taught):
    three = shape("||..", thumb_out=True, spread=1.3)
    assert "peace" not in labels(bundle, film(show(begin(), three)), taught)


def test_a_slow_movement_is_no_pose():
    performer = begin(HORNS)
    performer.move(pose_of({Y: 0.12}), 2.5)
    assert taught_from("rise", [film(performer)]).kind == "movement"


def test_waiting_to_make_a_movement_is_no_neighbouring_pose(bundle, taught):
    tilted = VICTORY + pose_of({ROLL: 32})
    waiting = begin(tilted)
    waiting.wait(2)
    stir = taught_from("stir", [film(circle(begin(tilted), size=size)) for size in (0.9, 1.1)])
    assert labels(bundle, film(waiting), taught) == ["peace"]
    assert labels(bundle, film(waiting), Repertoire([*taught.gestures, stir])) == []


def test_the_other_hand_may_mirror_a_gesture_that_has_no_direction():
    clips = [film(rubbing(reach), seed=n) for n, reach in enumerate((0.016, 0.02, 0.024))]
    gesture = taught_from("rub", clips)
    movements, points = Repertoire([gesture]).movements, points_of(gesture.examples[0].states)
    assert movements["left"]["rub"].margin(points) >= movements["right"]["rub"].margin(points)


def test_circling_on_is_one_gesture_and_a_pause_makes_two(bundle, taught):
    assert labels(bundle, film(circle(begin(POINTING), turns=3)), taught) == ["circle"]
    assert labels(bundle, film(circle(circle(begin(POINTING)))), taught) == ["circle"] * 2


@pytest.mark.parametrize("left", [False, True])
def test_a_pose_fires_once_for_each_time_that_it_is_held(bundle, taught, left):
    performer = show(show(begin(), VICTORY, seconds=6), VICTORY)
    assert labels(bundle, film(performer, left), taught) == ["peace"] * 2


def test_a_tracker_that_drops_a_held_pose_does_not_repeat_it(bundle, taught):
    frames = [Frame(f.t) if 2.5 < f.t < 3.2 else f for f in film(show(begin(), VICTORY, seconds=4))]
    assert labels(bundle, frames, taught) == ["peace"]


def test_a_passing_pose_another_pose_and_a_still_hand_are_not_taught_ones(bundle, taught):
    performer = show(show(show(begin(), VICTORY, seconds=0.1), HORNS), POINTING, seconds=5)
    assert not set(labels(bundle, film(performer), taught)) & set(taught.names)


def test_a_swipe_from_a_held_pose_is_still_a_swipe(bundle, taught):
    performer = begin(VICTORY)
    performer.wait(1)
    performer.move(pose_of({X: 0.2}), 0.35)
    performer.wait(2)
    assert labels(bundle, film(performer), taught) == ["peace", "swipe_right"]


@pytest.mark.parametrize("label", TOUR)
def test_built_in_gestures_fire_no_taught_one(bundle, taught, label):
    assert labels(bundle, performance(label), taught) == [label]


def test_the_end_of_the_input_settles_a_movement(bundle, taught):
    assert labels(bundle, film(circle(begin(POINTING)))[:-24], taught) == ["circle"]


def test_labels_may_name_taught_gestures(bundle, taught):
    performer = circle(begin(POINTING))
    assert labels(bundle, film(show(performer, VICTORY)), taught, labels=["peace"]) == ["peace"]
    with pytest.raises(InputError, match="circle, peace"):
        Recognizer(bundle, Tuning(labels=["victory"]), taught)


def test_a_hand_in_view_follows_teaching_and_deleting(bundle, library):
    performer, recognizer, found = begin(POINTING), Recognizer(bundle, taught=library), []
    changes = [(circle(performer).t, lambda: library.teach("circle", circles()))]
    changes.append((circle(performer).t, lambda: library.delete("circle")))
    times = [t for t, _ in changes]
    for frame in film(circle(performer)):
        if changes and frame.t >= changes[0][0]:
            changes.pop(0)[1]()
        found += [e.t for e in recognizer.update(frame) if isinstance(e, Gesture) and e.label == "circle"]
    assert len(found) == 1 and times[0] < found[0] < times[1]


def test_the_stream_matches_as_a_whole_clip_does(taught):
    movement = taught.movements["right"]["circle"]
    points = points_of(describe(np.stack([f.hands[0].image for f in film(circle(begin(POINTING)), fps=15)])))
    matcher = Matcher(Bank({"circle": movement}))
    margins = [match.margin for tick, point in enumerate(points) for match in matcher.update(tick, point, 0)]
    assert max(margins) == pytest.approx(movement.margin(points), abs=0.05)


@pytest.mark.parametrize(
    ("name", "fingers"),
    [
        ("fist", shape("....", spread=0.2)),
        ("open_palm", shape("||||", thumb_out=True)),
        ("pointing_up", POINTING),
        ("thumb_up", shape("....", thumb_out=True, roll=-55)),
        ("thumb_down", shape("....", thumb_out=True, roll=125)),
        ("victory", VICTORY),
        ("i_love_you", shape("|..|", thumb_out=True)),
        ("i_love_you", HORNS),
        (None, shape("||..", thumb_out=True, spread=1.3)),
        (None, shape("|...", roll=90)),
        (None, shape("|||.")),
    ],
)
def test_the_stock_rules(name, fingers):
    assert stock_pose(describe(still_joints(fingers))) == name


def test_stock_poses_are_off_by_default_and_give_way(bundle, taught):
    performer = begin()
    take_up(performer, VICTORY)
    performer.wait(2)
    frames = film(performer)
    assert "victory" not in labels(bundle, frames)
    assert labels(bundle, frames, poses=True)[-1] == "victory"
    assert labels(bundle, frames, taught, poses=True)[-1] == "peace"
    found = labels(bundle, performance("grab"), poses=True)
    assert "grab" in found and "fist" not in found


def test_classify_chooses_among_both(bundle, taught):
    swipe = list(performance("swipe_left"))
    clips = {
        "circle": film(circle(begin(POINTING))),
        "peace": film(show(begin(), VICTORY)),
        "swipe_left": swipe,
    }
    for label, frames in clips.items():
        verdict = classify(bundle, frames, taught)
        assert (verdict.label, verdict.gesture) == (label, True)
        assert list(verdict.probabilities) == [*bundle.labels, "circle", "peace"]
        assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-4)
    assert classify(bundle, swipe, Repertoire()) == ensemble.classify(bundle, swipe)
