import time

import numpy as np
import pytest

from handcue.cli import doctor
from handcue.errors import HandcueError
from handcue.hand.frame import Frame, Hand
from handcue.sources.live import Status

JOINTS = np.ones((22, 3), np.float32)


class Scripted:
    def __init__(self, *items):
        self.items = list(items)

    def recv(self, timeout_s):
        return self.items.pop(0) if self.items else time.sleep(timeout_s)


def view(fps, *hands):
    source = Scripted(Status("streaming", ""), *(Frame(number / fps, hands) for number in range(10)))
    return doctor.judge_view(doctor.watch(source, 0.2))


def test_a_good_view_is_summed_up():
    assert view(30, Hand(JOINTS, JOINTS)) == "30 fps, a hand in 10 of 10 frames, with depth in 10"


@pytest.mark.parametrize(
    ("fps", "hands", "cure"),
    [(6, [Hand(JOINTS, JOINTS)], "USB 3"), (30, [], "open hand"), (30, [Hand(JOINTS)], "farther")],
)
def test_a_poor_view_names_its_cure(fps, hands, cure):
    with pytest.raises(HandcueError, match=cure):
        view(fps, *hands)


def test_a_camera_that_never_starts_gives_its_own_reason(monkeypatch):
    monkeypatch.setattr(doctor, "START_TIMEOUT_S", 0.2)
    with pytest.raises(HandcueError, match="busy"):
        doctor.watch(Scripted(Status("waiting", "it is busy")), 1)
