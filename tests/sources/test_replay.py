import time

import pytest

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.sources.files import ReadOptions
from handcue.sources.replay import Replay


def replay_of(tmp_path, *times, last="", speed=1):
    path = tmp_path / "take.jsonl"
    frames = "".join(f'{{"t": {t}, "hands": []}}\n' for t in times)
    path.write_text(f'{{"layout": "camera"}}\n{frames}{last}')
    return Replay(path, ReadOptions(), speed)


def test_frames_come_no_sooner_than_their_time_and_then_it_ends(tmp_path):
    replay = replay_of(tmp_path, 1000, 1000.2, 1000.4, speed=2)
    began = time.monotonic()
    assert replay.recv(5).state == "streaming"
    assert [replay.recv(5).t for _ in range(3)] == [1000, 1000.2, 1000.4]
    assert time.monotonic() - began >= 0.18
    assert replay.recv(5).state == "ended"
    assert replay.recv(0) is None


def test_a_timeout_loses_no_frame(tmp_path):
    replay = replay_of(tmp_path, 0, 0.3)
    replay.recv(5), replay.recv(5)
    assert replay.recv(0) is None
    assert replay.recv(5).t == 0.3


def test_a_fault_late_in_the_file_ends_it_with_the_reason(tmp_path):
    replay = replay_of(tmp_path, *range(6000), last='{"t": 1, "hands": []}', speed=1e9)
    replay.recv(5)
    while isinstance(item := replay.recv(5), Frame):
        pass
    assert item.state == "ended" and "line 6002" in item.message


def test_a_file_that_cannot_be_played_is_refused_at_once(tmp_path):
    with pytest.raises(InputError):
        replay_of(tmp_path, last="junk")
