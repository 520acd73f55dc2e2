import json
import shutil

import numpy as np
import pytest

from handcue.hand.rendering import render_parts
from handcue.recognition.bundle import Bundle, shipped_folder
from handcue.recognition.parts import REGIONS, hand_parts
from handcue.synthetic import postures
from handcue.synthetic.performer import Performer


@pytest.fixture(scope="module")
def drawn():
    p = Performer(np.random.default_rng(5))
    p.settle(p.at_home() + postures.open_hand(p) + postures.upright(p))
    p.wait(1)
    return render_parts(p.joints(np.array([p.t]))[0])


@pytest.mark.parametrize("columns", [1, -1], ids=["right", "left"])
def test_the_shipped_segmenter_names_every_part_of_an_open_hand(bundle, drawn, columns):
    crop, truth = (picture[:, ::columns] for picture in drawn)
    mask = hand_parts(bundle, crop)
    assert mask.dtype == np.uint8 and not mask[crop == 0].any()
    for region, name in enumerate(REGIONS):
        assert (mask[truth == region] == region).mean() > 0.6, name


def test_a_bundle_needs_no_segmenter(tmp_path, drawn):
    folder = shutil.copytree(shipped_folder(), tmp_path / "bundle")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / manifest.pop("parts")["file"]).unlink()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert hand_parts(Bundle.load(folder, "cpu"), drawn[0]) is None
