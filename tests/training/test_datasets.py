from dataclasses import replace

import cv2
import numpy as np
import pytest

from handcue.errors import InputError
from handcue.hand import axes
from handcue.hand.rendering import render_depth
from handcue.sources.labels import Annotation
from handcue.sources.synthetic import performance
from handcue.synthetic.gestures import perform
from handcue.synthetic.performer import Performer
from handcue_training.datasets.cache import load_takes, save_takes
from handcue_training.datasets.lessons import lesson_of
from handcue_training.datasets.reading import find_takes
from handcue_training.datasets.split import SCORE_FOLDS, split
from handcue_training.datasets.take import take_of
from handcue_training.labels import BUILT_IN, label_set

FRAMES = [frame for frame in performance("swipe_left") if frame.hands]
TAKE = take_of("take", "recording", FRAMES, [Annotation("swipe_left", 0, FRAMES[-1].t)])
LAYOUTS = {
    "dhg": ("skeleton_world.txt", "depth_{}.png", 1, "informations_troncage_sequences.txt", "8 2 4 1 5 14"),
    "shrec": ("skeletons_world.txt", "{}_depth.png", 0, "test_gestures.txt", "8 2 4 1 8 16 20"),
}


def write_tree(root, layout):
    skeletons, pictures, first, index, row = LAYOUTS[layout]
    folder = root / "gesture_8/finger_2/subject_4/essai_1"
    folder.mkdir(parents=True)
    metric = np.stack([frame.hands[0].metric for frame in FRAMES[20:40]])
    np.savetxt(folder / skeletons, (metric + metric[..., 2:] * (*axes.DHG_SHEAR, 0)).reshape(20, -1))
    for number, joints in enumerate(metric, first):
        depth = render_depth(joints, axes.DHG_FOCAL_PX, (320, 240), (640, 480))
        cv2.imwrite(str(folder / pictures.format(number)), np.where(depth > 0, depth, 1500).astype(np.uint16))
    (root / index).write_text(row + "\n")
    return metric


@pytest.mark.parametrize(("layout", "kept"), [("dhg", slice(5, 15)), ("shrec", slice(20))])
def test_both_official_layouts_are_read_with_depth(tmp_path, layout, kept):
    metric = write_tree(tmp_path, layout)[kept]
    save_takes(tmp_path, [TAKE, *(read() for read in find_takes(tmp_path))])
    _, take = load_takes(tmp_path)
    assert [(a.label, a.fingers) for a in take.annotations] == [("swipe_left", "whole")]
    assert (take.is_clip, take.official_test, take.person) == (True, layout == "shrec", "subject_4")
    assert take.trace["metric"].values == pytest.approx(metric, abs=1e-5)
    fill = (take.trace["depth"].values > 0).mean((1, 2))
    assert len(fill) == len(metric) and fill.min() > 0.1 and fill.max() < 0.5


@pytest.mark.parametrize(
    ("row", "message"), [("15 2 4 1 8 16 20", "line 1"), ("8 2 5 1 8 16 20", "subject_5")]
)
def test_a_bad_index_is_named(tmp_path, row, message):
    write_tree(tmp_path, "shrec")
    (tmp_path / "test_gestures.txt").write_text(row)
    with pytest.raises(InputError, match=message):
        [read() for read in find_takes(tmp_path)]


NAMES = [
    *(f"cued/person_{person}/take_{take}" for person, take in ((1, 1), (1, 2), (2, 1))),
    *(f"shrec21/stream_{number:03}" for number in (68, 69, 84, 85, 108)),
    *(f"nvgesture/person_{person}/tap_01" for person in (1, 2, 11, 20)),
    *(f"shrec17/gesture_1/finger_1/subject_{subject}/essai_1" for subject in (1, 2, 3)),
    "flicks/person_1/grab_01",
    "signs/person_1/sign_no_01",
]
TAKES = [replace(TAKE, name=f"data/{name}", official_test="subject_1" in name) for name in NAMES]


@pytest.mark.parametrize("fold", ["development", *SCORE_FOLDS, "all"])
def test_no_fold_trains_on_what_it_is_judged_on(fold):
    training, judged = split(TAKES, fold)
    assert judged and not set(training) & set(judged)
    people = [{(take.data_set, take.person) for take in part if take.person} for part in (training, judged)]
    assert not people[0] & people[1]
    assert not any(take.official_test or "signs/person_1" in take.name for take in training)


def test_development_neither_sees_nor_is_judged_on_the_scored_takes():
    scored = {take for fold in SCORE_FOLDS for take in split(TAKES, fold)[1]}
    training, judged = split(TAKES, "development")
    assert not scored & set(judged)
    assert {take.name for take in scored & set(training)} == {"data/cued/person_2/take_1"}


def test_a_user_s_own_takes_are_held_back_for_each_label():
    takes = [
        replace(TAKE, name=f"mine/{x}{n}", annotations=(Annotation(x, 0, 1),)) for x in "ab" for n in range(5)
    ]
    training, judged = split(takes, "development")
    assert len(training) == 8 and sorted(take.annotations[0].label for take in judged) == ["a", "b"]


def test_the_stroke_is_found_within_a_clip():
    performer = Performer()
    perform(performer, "swipe_left")
    [mark], [stroke] = lesson_of(TAKE, BUILT_IN).marks, performer.strokes
    assert mark.exact and (mark.start, mark.end) == pytest.approx((stroke.start, stroke.end), abs=0.15)


@pytest.mark.parametrize("label", ["thumb_up", "push_hand_up", "swipe_up"])
def test_reserved_classes_look_alikes_and_missed_cues_teach_nothing(label):
    assert lesson_of(replace(TAKE, annotations=(Annotation(label, 0, FRAMES[-1].t),)), BUILT_IN) is None


def test_a_direction_brings_its_opposite():
    mirrors = {label.name: label.mirror for label in label_set(["point_left", "bright", "cw turn"])}
    assert mirrors == {
        "point_left": "point_right", "point_right": "point_left", "bright": "bright",
        "cw turn": "ccw turn", "ccw turn": "cw turn",
    }  # fmt: skip
