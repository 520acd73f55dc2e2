import json
import sys
from functools import partial

import numpy as np
import pytest
from websockets.sync.client import connect

from handcue.hand.axes import project
from handcue.hand.frame import Frame, Hand
from handcue.sources.recording import write_recording
from handcue.synthetic import postures
from handcue.synthetic.kinematics import CURL, KNUCKLE, TWIST, Z
from handcue.synthetic.performer import Performer

# Each goes there and back twice.
NEW_GESTURES = {
    "knock": {Z: -0.08},
    "flip": {TWIST: 110},
    "trigger": {KNUCKLE[0]: 50, CURL[0]: 70},
}


@pytest.fixture
def train(handcue, tmp_path):
    return partial(handcue, program=(sys.executable, "-m", "handcue_training"), cwd=tmp_path)


def record(path, names, seed):
    p, rows = Performer(np.random.default_rng(seed)), ["label,start,end"]
    p.settle(p.at_home() + postures.open_hand(p) + postures.upright(p))
    for name in names:
        p.wait(p.between(1.5, 2.5))
        start, change = p.t, postures.pose_of(NEW_GESTURES[name]) * p.between(0.85, 1.15)
        for sign in 1, -1, 1, -1:
            p.move(sign * change, p.between(0.2, 0.3))
        rows.append(f"{name},{start},{p.t}")
    times = np.arange(0, p.t + 2, 1 / 30)
    hands = [Hand(project(joints), side="right") for joints in p.joints(times)]
    write_recording(path, (Frame(t, (hand,)) for t, hand in zip(times, hands, strict=True)))
    path.with_suffix(".labels.csv").write_text("\n".join(rows))
    return path


def test_three_new_gestures_from_recordings_to_the_service(train, serve, tmp_path):
    (tmp_path / "mine").mkdir()
    for seed in range(8):
        record(
            tmp_path / f"mine/take_{seed}.jsonl",
            np.random.default_rng(seed).permutation([*NEW_GESTURES] * 2),
            seed,
        )
    for command in (
        "prepare mine",
        "fit --init shipped --steps 80",
        "export bundle",
        "evaluate --model bundle --json scores.json --plot timeline.png",
    ):
        result = train(*command.split())
        assert result.returncode == 0, result.stderr
    manifest = json.loads((tmp_path / "bundle/manifest.json").read_text())
    assert manifest["training"]["takes"] == {"mine": 6}
    assert (manifest["calibration"]["live_slope"], manifest["calibration"]["live_bias"]) != (1, 0)
    assert (
        json.loads((tmp_path / "scores.json").read_text())["streams"]["data_sets"]["mine"]["gestures"] == 12
    )
    assert (tmp_path / "timeline.png").read_bytes().startswith(b"\x89PNG")

    unseen = record(tmp_path / "unseen.jsonl", ["trigger", "knock", "flip"], seed=100)
    service = serve("--model", tmp_path / "bundle", "--source", unseen, "--speed", 20)
    messages = []
    with connect(f"{service.ws}/v1/events") as socket:
        while not messages or messages[-1]["type"] != "leave":
            messages.append(json.loads(socket.recv(30)))
    assert messages[0]["labels"] == sorted(NEW_GESTURES)
    assert [m["label"] for m in messages if m["type"] == "gesture"] == ["trigger", "knock", "flip"]


@pytest.mark.parametrize(
    ("command", "cure"),
    [("prepare .", "give a folder with"), ("fit", "prepare DATA"), ("export out", "handcue-train fit")],
)
@pytest.mark.parametrize("damaged", [False, True])
def test_a_step_out_of_order_names_the_one_before(train, tmp_path, command, cure, damaged):
    (tmp_path / "runs").mkdir()
    for name in ("takes.npz", "run.json") if damaged else ():
        (tmp_path / "runs" / name).write_bytes(b"PK\x03\x04 cut short")
    result = train(*command.split())
    assert result.returncode == 1 and cure in result.stderr and result.stderr.count("\n") == 1
