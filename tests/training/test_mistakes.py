import shutil
import sys
from importlib.resources import files

import pytest

from handcue.errors import InputError
from handcue_training.datasets.reading import find_takes
from handcue_training.recipe import load_recipe


@pytest.mark.parametrize(
    ("old", "new", "cure"),
    [
        ('"centre_path"', '"centre"', "depth_shape.features: choose from .*centre_path"),
        ("weight_decay = 0.4", "dropout = 2", "spotter.dropout"),
        ("weight_decay = 0.4", "weight_decay = -1", "spotter.weight_decay"),
        ('signals = ["metric"]', "signals = []", "motion.signals"),
        ("clip_weight = 2.0", "clip_weight = 0", "image.clip_weight"),
        ("live_weight = 0.25", "live_weight = 0", "only signal is image"),
        ("members.shape", 'members."my/shape"', "my/shape"),
        ("members.shape", "members.spotter", "another name"),
    ],
)
def test_a_recipe_that_cannot_give_a_bundle_is_refused_before_training(tmp_path, old, new, cure):
    path = tmp_path / "recipe.toml"
    path.write_text((files("handcue_training") / "recipe.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=cure):
        load_recipe(path)


@pytest.mark.parametrize(
    ("index", "cure"), [("", "lists no sequence"), ("1 1 2 1 1 1 77", "essai_1, which is missing")]
)
def test_an_index_without_its_sequences_is_refused(tmp_path, index, cure):
    (tmp_path / "train_gestures.txt").write_text(index)
    with pytest.raises(InputError, match=cure):
        [read() for read in find_takes(tmp_path)]


@pytest.fixture(scope="module")
def train(handcue, one_swipe, tmp_path_factory):
    """Runs a command in a folder where one take is prepared."""
    folder = tmp_path_factory.mktemp("training")
    (folder / "mine").mkdir()
    shutil.copy(one_swipe, folder / "mine/take.jsonl")
    (folder / "mine/take.labels.csv").write_text("label,start,end\nswipe_left,0.5,1")

    def run(command):
        return handcue(*command.split(), program=(sys.executable, "-m", "handcue_training"), cwd=folder)

    assert run("prepare mine").returncode == 0
    return run


@pytest.mark.parametrize(
    ("command", "cure"),
    [
        ("prepare mine .", "each folder once"),
        ("fit --keep-labels --steps 1", "--init"),
        ("fit --labels ,wave", "'wave': choose --labels from swipe_left"),
        ("evaluate --everything --plot errors.txt", ".png"),
        ("evaluate --everything --json nowhere/scores.json", "check the path"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_cure(train, command, cure):
    result = train(command)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and cure in line
