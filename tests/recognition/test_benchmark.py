"""The shipped bundle against the figures of the MLF-LSTM paper, through the command that users run."""

import json

import numpy as np
import pytest

from handcue_training.labels import BUILT_IN


@pytest.mark.parametrize(("file", "paper"), [("skeletons_world.txt", (93.69, 90.11)), ("", (96.07, 94.40))])
def test_shrec17_s_test_split(data, handcue, file, paper):
    rows = np.loadtxt(data / "shrec17/test_gestures.txt", dtype=int)
    results = []
    for part in np.array_split(rows, 4):
        paths = ["gesture_{}/finger_{}/subject_{}/essai_{}/".format(*row) + file for row in part]
        results += map(
            json.loads, handcue("classify", "--json", *paths, cwd=data / "shrec17").stdout.splitlines()
        )
    label = np.array([result["label"] for result in results]) == np.array(BUILT_IN)[rows[:, 0] - 1]
    fingers = (
        np.array([result["fingers"] for result in results]) == np.array(["one", "whole"])[rows[:, 1] - 1]
    )
    assert len(results) == 840
    assert 100 * label.mean() >= paper[0] and 100 * (label & fingers).mean() >= paper[1]
