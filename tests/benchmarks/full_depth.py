"""Scores SHREC'17's development subjects as they are, and with full depth frames.

python tests/benchmarks/full_depth.py BUNDLE [EVERY]

The bundle must be of the development fold, which has not trained on them. EVERY takes a sample.
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.sources.rig.full_frames import fill_in

from handcue.recognition.bundle import Bundle
from handcue.recognition.ensemble import classify
from handcue.sources.files import read_frames
from handcue_training.labels import BUILT_IN

SUBJECTS = (3, 7, 10, 13, 16)


def main(bundle_folder, every=1):
    bundle, root = Bundle.load(Path(bundle_folder), "cpu"), Path(os.environ["HANDCUE_DATA"], "shrec17")
    index = np.loadtxt(root / "train_gestures.txt", int)
    rows, counts = index[np.isin(index[:, 2], SUBJECTS)][:: int(every), :4], Counter()
    for gesture, finger, subject, trial in rows:
        sequence = root / f"gesture_{gesture}/finger_{finger}/subject_{subject}/essai_{trial}"
        with tempfile.TemporaryDirectory() as folder:
            reduced, full = (
                classify(bundle, read_frames(p)) for p in (sequence, fill_in(sequence, Path(folder)))
            )
        for name, verdict in ("reduced", reduced), ("full", full):
            right = verdict.label == BUILT_IN[gesture - 1]
            counts[f"{name}, right of 14"] += right
            counts[f"{name}, right of 28"] += right and verdict.fingers == ("one", "whole")[finger - 1]
        counts["same verdict"] += (reduced.label, reduced.fingers) == (full.label, full.fingers)
    for name, count in counts.items():
        print(f"{name}: {count} of {len(rows)} ({count / len(rows):.2%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
