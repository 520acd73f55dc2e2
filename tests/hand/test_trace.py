import numpy as np
import pytest

from handcue.hand.trace import Series


def moving_at_one_per_second(*times):
    return Series(np.array(times), np.array(times, np.float32)[:, None, None] * np.ones((22, 3), np.float32))


@pytest.mark.parametrize(
    ("t", "position", "seen"),
    [(0.05, 0.05, True), (0.2, 0.2, True), (0.6, 0.3, False), (1.0, 1.0, True), (1.5, 1.0, False)],
)
def test_short_gaps_are_bridged_and_long_ones_are_not(t, position, seen):
    joints, was_seen = moving_at_one_per_second(0, 0.1, 0.3, 1.0).causal(np.array([t]))
    assert (joints[0, 0, 0], was_seen[0]) == (pytest.approx(position), seen)


def test_windows_interpolate_across_any_gap():
    joints = moving_at_one_per_second(0, 1.0).at(np.array([-1, 0.6, 2]))
    assert joints[:, 0, 0] == pytest.approx([0, 0.6, 1])
