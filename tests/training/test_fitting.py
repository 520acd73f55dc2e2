from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from handcue.errors import HandcueError
from handcue.recognition.bundle import Bundle, read_manifest
from handcue.recognition.manifest import Network
from handcue_training import export, fitting
from handcue_training.batches.sampling import Lottery
from handcue_training.batches.windows import window_batch
from handcue_training.datasets.lessons import lesson_of
from handcue_training.datasets.simulated import simulate
from handcue_training.labels import BUILT_IN, label_set
from handcue_training.networks.building import build
from handcue_training.recipe import fine_tuning_recipe, load_recipe
from handcue_training.run import Run
from handcue_training.transfer import start_from

RECIPE = load_recipe(None).with_each({"steps": 4, "width": 16, "synthetic_takes": 4})
RECIPE = RECIPE.model_copy(update={"spotter": RECIPE.spotter.model_copy(update={"branches": 2})})
NAMES = list(RECIPE.networks)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    takes = [replace(simulate(1, number, BUILT_IN, depth=True), kind="sequence") for number in range(6)]
    run = Run(tmp_path_factory.mktemp("work"), takes, RECIPE, label_set(BUILT_IN), "all", seed=0)
    for name in NAMES:
        fitting.fit(run, name, "cpu")
    return run


@pytest.fixture(scope="module")
def exported(run):
    export.export(run, run.work / "bundle")
    return run.work / "bundle"


def same_weights(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values(), strict=True))


@pytest.mark.parametrize("name", ["spotter", "depth_shape"])
def test_an_interrupted_run_ends_as_an_unbroken_one(run, tmp_path, monkeypatch, name):
    broken, save = replace(run, work=tmp_path), fitting._save

    def save_and_die(path, step, *state):
        save(path, step, *state)
        if step == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "_SAVE_EVERY_S", -1)
    monkeypatch.setattr(fitting, "_save", save_and_die)
    with pytest.raises(KeyboardInterrupt):
        fitting.fit(broken, name, "cpu")
    with pytest.raises(HandcueError, match="to its end"):
        fitting.trained(broken, name)
    fitting.fit(broken, name, "cpu")
    assert same_weights(fitting.trained(broken, name), fitting.trained(run, name))


def test_a_member_that_abstains_learns_from_recordings_without_depth_but_not_from_them_alone(run):
    filmed = [replace(take, kind="recording", trace={"image": take.trace["image"]}) for take in run.takes]
    mixed = replace(run, takes=[*run.takes, *filmed])
    assert mixed.takes_for("outline") == mixed.takes and mixed.takes_for("points") == run.takes
    assert replace(run, takes=filmed).networks == ["spotter", "image"]

    spec = RECIPE.members["outline"]
    for takes, foreign in (run.takes, False), (filmed, True):
        lottery = Lottery([lesson_of(take, BUILT_IN) for take in takes], spec.mix)
        batch = window_batch(lottery, spec, run.labels, np.random.default_rng(0))
        assert set(batch.labels == len(BUILT_IN)) == {foreign}


def test_another_seed_or_other_data_is_another_network(run):
    reseeded = replace(run, seed=1)
    fitting.fit(reseeded, "image", "cpu")
    assert not same_weights(fitting.trained(reseeded, "image"), fitting.trained(run, "image"))
    assert replace(run, takes=run.takes[1:]).checkpoint("image") != run.checkpoint("image")


def test_every_network_is_exported(exported):
    bundle = Bundle.load(exported, "cpu")
    assert ["spotter", *bundle.members, "parts"] == NAMES and bundle.parts


def test_fine_tuning_keeps_the_segmenter(run, exported, tmp_path):
    recipe = fine_tuning_recipe(read_manifest(exported)).with_each({"steps": 1})
    recipe = recipe.model_copy(update={"members": {"image": recipe.members["image"]}})
    tuned = replace(run, recipe=recipe, init=exported)
    for name in tuned.networks:
        fitting.fit(tuned, name, "cpu")
    export.export(tuned, tmp_path)
    assert Bundle.load(tmp_path, "cpu").manifest.parts == read_manifest(exported).parts


def test_export_refuses_a_graph_that_differs_from_the_network(run, tmp_path, monkeypatch):
    to_onnx = export._to_onnx

    def export_then_drift(net, *arguments, **options):
        model = to_onnx(net, *arguments, **options)
        next(net.parameters()).data.mul_(1.5)
        return model

    monkeypatch.setattr(export, "_to_onnx", export_then_drift)
    with pytest.raises(HandcueError, match="differs from PyTorch"):
        export.export(run, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


@pytest.mark.parametrize("name", NAMES)
def test_a_bundle_gives_back_every_weight(run, exported, name):
    net, original = build(RECIPE.networks[name], len(BUILT_IN)), fitting.trained(run, name)
    start_from(exported, name, net, run.labels)
    for key, weights in original.state_dict().items():
        assert torch.equal(net.state_dict()[key], weights) or "num_batches" in key or "head_phase" in key, key


def test_known_labels_keep_their_outputs_in_a_new_label_set(run, exported):
    net, original = build(RECIPE.spotter, 2), fitting.trained(run, "spotter")
    start_from(exported, "spotter", net, label_set(["snap", "tap"]))
    for new, old in zip(net.each, original.each, strict=True):
        assert torch.equal(new.head_firing.weight[1:], old.head_firing.weight[[BUILT_IN.index("tap"), -1]])


def test_a_spotter_stored_without_branches_can_be_fine_tuned(exported, tmp_path):
    spec = RECIPE.spotter.model_copy(update={"branches": 1})
    original, net = build(spec, len(BUILT_IN)).eval(), build(spec, len(BUILT_IN))
    model = onnx.load_from_string(export.spotter_model(original))
    for weights in model.graph.initializer:
        weights.name = weights.name.replace("branches.0.", "")
    bare = model.SerializeToString()
    stored = Network(**export.stored_as("spotter", bare))
    manifest = read_manifest(exported).model_copy(update={"spotter": stored})
    export.write_bundle(tmp_path, manifest, {stored.file: bare})
    start_from(tmp_path, "spotter", net, label_set(BUILT_IN))
    net.each[0].head_phase = original.each[0].head_phase  # It is for training, and no bundle stores it.
    assert same_weights(net, original)
