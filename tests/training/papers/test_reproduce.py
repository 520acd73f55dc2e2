import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from handcue.errors import InputError
from handcue.hand.axes import DHG_FOCAL_PX, DHG_SHEAR
from handcue.hand.rendering import render_depth
from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import classify_trace
from handcue.recognition.papers.alignment import REFERENCE
from handcue.recognition.parts import hand_parts
from handcue.sources.dhg import DEPTH_SIZE
from handcue_training import fitting
from handcue_training.cli import app
from handcue_training.datasets.cache import load_takes, save_takes
from handcue_training.datasets.reading import find_takes
from handcue_training.labels import BUILT_IN
from handcue_training.papers import reproduce
from handcue_training.papers.preset import load_preset
from handcue_training.papers.protocol import find_protocol
from handcue_training.papers.study import Study
from handcue_training.segmentation.examples import Examples

FRAMES = 6
# By the gesture's number: swipe_right and swipe_up.
STROKES = {7: (0.03, 0, 0), 9: (0, 0.03, 0)}
CENTRE_PX = np.multiply(DHG_SHEAR, DHG_FOCAL_PX) * (1, -1)
SEGMENTER = "width = 0.03\nmost_repeats = 1\nmiddle = 8\ndecoder = 4\nexamples = 8\nbatch = 2\nsteps = [1, 1]"
PRESET = f"""
[segmenters.se_resnext50]
backbone = "se_resnext50"
side = 32
{SEGMENTER}
[segmenters.segnet]
network = "segnet"
backbone = "vgg16"
blocks = 4
{SEGMENTER}
[classifiers]
points = {{ inputs = ["mlf_points"], width = 16, dense = 16, dropout = 0, batch = 8, stride = 4, steps = [40, 5], adam_rate = 0.02 }}
motion = {{ like = "points", inputs = ["mlf_world_motion"], batch = 2, steps = [1, 1] }}
skeleton_shape = {{ like = "motion", inputs = ["mlf_world_shape"], projection = 4 }}
point_cloud = {{ like = "motion", inputs = ["mlf_world_points"], point_net = [4, 8], t_nets = [8], conv1d = [4, 4], conv2d = [4, 4] }}
frozen = {{ like = "motion", inputs = ["mlf_depth"], segmenter = "se_resnext50" }}
cut_out = {{ like = "frozen", start = "frozen", tune_encoder = true }}
depth_shape = {{ like = "frozen", tune_encoder = true, in_frame = true }}
points_pyramids = {{ like = "points", start = "points", conv1d = [4], steps = [1, 0], adam_rate = 1e-9 }}
hand_skeleton = {{ like = "motion", inputs = ["hsfe_skeleton"], sequence = "two_lstms" }}
hand_shape = {{ like = "motion", inputs = ["hsfe_depth"], segmenter = "segnet", sequence = "lstm", stride = 5, tune_encoder = true, in_frame = true }}
[fusions]
early_fusion = {{ members = ["hand_shape", "hand_skeleton"], dense = 8, dropout = 0, batch = 2, steps = [1, 1] }}
joint_fine_tuning = {{ like = "early_fusion", joint_share = 0.5 }}
"""  # noqa: E501


def write_tree(root):
    """DHG-14/28's layout: three subjects, each with two gestures."""
    rows, rng = [], np.random.default_rng(0)
    for subject, gesture in ((subject, gesture) for subject in (1, 2, 10) for gesture in STROKES):
        folder = root / f"gesture_{gesture}/finger_2/subject_{subject}/essai_1"
        folder.mkdir(parents=True)
        path = np.arange(FRAMES)[:, None, None] * STROKES[gesture] + (-0.05, -0.08, 0.5)
        hands = (0.13 * REFERENCE + path + rng.normal(0, 0.001, (FRAMES, 22, 3))).astype(np.float32)
        for number, hand in enumerate(hands, 1):
            cv2.imwrite(
                folder / f"depth_{number}.png", render_depth(hand, DHG_FOCAL_PX, CENTRE_PX, DEPTH_SIZE)
            )
        hands[..., :2] += hands[..., 2:] * DHG_SHEAR
        np.savetxt(folder / "skeleton_world.txt", hands.reshape(FRAMES, -1))
        rows.append(f"{gesture} 2 {subject} 1 1 {FRAMES - 1}")
    (root / "informations_troncage_sequences.txt").write_text("\n".join(rows))


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    write_tree(work / "dhg")
    save_takes(work, [read() for read in find_takes(work / "dhg")])
    (work / "preset.toml").write_text(PRESET)
    return work


def run(work, *arguments):
    command = ["reproduce", "--work", work, "--preset", work / "preset.toml", "--device", "cpu", *arguments]
    output = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).output
    return output, json.loads((work / "reproduce/results/report.json").read_text())


def test_each_subject_is_left_out_in_turn_and_a_second_run_trains_nothing(work, monkeypatch):
    output, report = run(work, "--only", "points")
    assert "DHG-14/28 in dhg, 6 sequences: leave one subject out, 3 folds" in output
    assert "100.00 (6)" in output and "88.33" in output
    assert report["rows"]["points"]["scores"]["28"]["confusion"][13][13] == 3
    assert len(list((work / "reproduce/networks").glob("points-*.pt"))) == 3
    monkeypatch.setattr(fitting, "_save", None)
    assert run(work, "--only", "points")[1]["rows"]["points"]["scores"] == report["rows"]["points"]["scores"]


def test_no_fold_learns_or_tunes_on_the_subject_that_it_scores(work):
    for fold in find_protocol(load_takes(work)).folds:
        tuning = fold.for_tuning()
        assert {take.person for take in fold.test} == {fold.name}
        for training, held in (fold.parts, (tuning.training, tuning.test)):
            people = [{take.person for take in takes} for takes in (training, held, fold.test)]
            assert all(people) and len(set.union(*people)) == sum(map(len, people))


def test_the_split_with_known_subjects_stays_within_the_training_clips(work):
    fold = find_protocol(load_takes(work)).folds[0]
    known = fold.with_known_subjects()
    assert (len(known.training), len(known.test)) == (3, 1)
    assert {*known.training, *known.test} == set(fold.training)
    assert known.test[0].person in {take.person for take in known.training}


def test_a_test_list_means_the_official_split(work):
    takes = [replace(take, official_test=take.person == "subject_2") for take in load_takes(work)]
    assert "SHREC'17 in dhg, 6 sequences: the official split, 4 to train" in find_protocol(takes).description
    (fold,) = find_protocol(takes, development=True).folds
    assert [{take.person for take in part} for part in (fold.training, fold.test)] == [
        {"subject_1"},
        {"subject_10"},
    ]


@pytest.fixture(scope="module")
def study(work):
    (work / "one").mkdir()
    return Study(
        work / "one",
        load_preset(str(work / "preset.toml")),
        find_protocol(load_takes(work)).folds[0],
        device="cpu",
    )


@pytest.mark.parametrize("name", ["all", "late_fusion", "joint_fine_tuning"])
def test_a_row_is_served_with_the_probabilities_that_were_scored(study, tmp_path, monkeypatch, name):
    monkeypatch.setattr(reproduce, "plot_confusions", lambda *arguments: None)
    segmenters, (row,) = reproduce.choose(study.preset, [name], depth=True)
    (weights,) = reproduce.reproduce([study], segmenters, [row], tmp_path)["rows"][name]["weights"]
    scored = np.average([study.probabilities(member)[0] for member in row.members], 0, weights)
    bundle, take = Bundle.load(tmp_path / name, "cpu"), study.fold.test[0]
    found = classify_trace(bundle, take.trace, take.side, bundle.manifest.members)
    assert f"paper_{name}" in found.members
    assert [found.probabilities[label] for label in BUILT_IN] == pytest.approx(
        scored.reshape(-1, 2).sum(1), abs=1e-3
    )


def test_fine_tuning_moves_the_encoder_and_frozen_features_are_kept(study):
    encoders = [
        study.network(name).fronts["mlf_depth"].encoder for name in ("frozen", "cut_out", "depth_shape")
    ]
    original = study.segmenter("se_resnext50").encoder.backbone.conv1.weight
    assert [encoder.backbone.conv1.weight.equal(original) for encoder in encoders] == [True, False, False]
    assert list(study.work.glob("se_resnext50-*-features-*.npy"))


def test_pyramids_are_added_to_the_trained_lstms(study):
    plain, pyramids = (study.network(name).sequence[1] for name in ("points", "points_pyramids"))
    assert pyramids.conv1d and pyramids.second.weight_hh_l0.allclose(plain.second.weight_hh_l0, atol=1e-6)


def test_a_segmenter_is_scored_and_served(study, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduce, "_SCORED_CROPS", 4)
    report = reproduce.reproduce([study], ["segnet"], [], tmp_path)["segmenters"]["segnet"]
    assert list(report["mean_iou"]) == ["rendered", "real"] and (tmp_path / "masks-real.png").is_file()
    crops = study.fold.test[0].trace["depth"].values[:1]
    normalised = reproduce.STREAMS["hsfe_depth"].compute(crops)
    expected = study.over_crops(study.segmenter("segnet"), normalised, lambda x: x.argmax(1)) * (
        normalised > 0
    )
    assert (hand_parts(Bundle.load(tmp_path / "segnet", "cpu"), crops[0]) == expected[0]).mean() > 0.98


def test_without_depth_images_the_skeleton_rows_remain(study):
    segmenters, rows = reproduce.choose(study.preset, [], depth=False)
    names = {row.name for row in rows}
    assert not segmenters and {"skeleton", "hand_skeleton"} <= names and not names & {"all", "early_fusion"}
    with pytest.raises(InputError, match="no row 'all'"):
        reproduce.choose(study.preset, ["all"], depth=False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('like = "points"', 'like = "hand_shape"', "no earlier entry"),
        ("mlf_world_motion", "speed", "choose inputs from"),
        ('segmenter = "segnet"', 'segmenter = "se_resnext50"', "a segnet for hsfe_depth"),
        ('start = "frozen"', 'start = "motion"', "same layers"),
        ('"frozen", tune_encoder = true, in', '"frozen", in', "in_frame needs"),
        ("side = 32", "side = 20", "a side of 32"),
        ('"hand_skeleton"]', '"nothing"]', "members among"),
        ("[fusions]", "[fusions", "cannot read the preset"),
    ],
)
def test_a_wrong_preset_is_refused_before_any_training(tmp_path, old, new, message):
    (tmp_path / "preset.toml").write_text(PRESET.replace(old, new))
    with pytest.raises(InputError, match=message):
        load_preset(str(tmp_path / "preset.toml"))


def test_a_label_folder_takes_the_place_of_the_made_labels(study, tmp_path):
    crops = study.fold.test[0].trace["depth"].values
    labelled = replace(
        study, part_labels=(Examples(crops, crops // 40), Examples(crops[:2], crops[:2] // 40))
    )
    report = reproduce.reproduce([labelled], ["se_resnext50"], [], tmp_path)["segmenters"]["se_resnext50"]
    assert list(report["mean_iou"]) == ["folder"]
    heads = [each.segmenter("se_resnext50").decoder.head_regions.weight for each in (study, labelled)]
    assert not heads[0].equal(heads[1])
