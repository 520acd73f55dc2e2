import json
import shutil
import sys

import pytest


def test_classify_goes_on_past_a_bad_path(handcue, one_swipe, tmp_path):
    result = handcue("classify", "--json", tmp_path / "missing.txt", one_swipe)
    [verdict], [error] = map(json.loads, result.stdout.splitlines()), result.stderr.splitlines()
    assert result.returncode == 1 and "missing.txt" in error
    assert verdict["file"] == str(one_swipe) and isinstance(verdict["gesture"], bool) and verdict["members"]


def test_spot_reads_the_environment_and_a_flag_wins(handcue, two_swipes):
    env = {"HANDCUE_LABELS": "swipe_up,tap"}
    [line] = handcue("spot", two_swipes, env=env).stdout.splitlines()
    assert "right hand: swipe_up" in line
    [line] = handcue("spot", two_swipes, "--labels", "swipe_left", env=env).stdout.splitlines()
    assert "swipe_left" in line


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_a_file_name_cannot_drive_the_terminal(handcue, one_swipe, tmp_path):
    good = shutil.copy(one_swipe, tmp_path / "[red]\x1b]0;a\n")
    result = handcue("classify", good, tmp_path / "\x1b]0;b\n")
    assert r"[red]\x1b]0;a\n" in result.stdout and r"\x1b]0;b\n" in result.stderr
    assert "\x1b" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("arguments", "env", "named"),
    [
        ("classify", {}, "--help"),
        ("classify x --turn 45", {}, "--turn"),
        ("classify x --model nowhere", {}, "--model"),
        ("classify x --device cuda", {"CUDA_VISIBLE_DEVICES": "-1"}, "--device cpu"),
        ("spot x", {"HANDCUE_SENSITIVITY": "high"}, "HANDCUE_SENSITIVITY"),
        ("spot x --rectangle 0,1", {}, "LEFT,TOP,RIGHT,BOTTOM"),
        ("spot x y --labels wave", {}, "swipe_left"),
        ("serve --port 0 --source kinect", {}, "--source"),
        ("serve --port 0 --profile fast", {}, "848x480@30"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_cure(handcue, arguments, env, named):
    result = handcue(*arguments.split(), env=env)
    [line] = result.stderr.splitlines()
    assert result.returncode and named in line and not result.stdout


def test_classify_loads_nothing_that_it_does_not_need(handcue, one_swipe):
    imports = handcue("classify", one_swipe, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in imports}
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "fastapi", "uvicorn", "mediapipe", "cv2", "pyrealsense2"}


def test_fetch_models_fills_a_folder_that_the_doctor_accepts(handcue, tmp_path):
    before = handcue("doctor", "--hand-models", tmp_path)
    assert before.returncode == 1 and "FAIL Hand tracker" in before.stdout and "fetch-models" in before.stdout
    # The first fills the home that all tests share, so that a run downloads once at most.
    assert handcue("fetch-models").returncode == handcue("fetch-models", tmp_path).returncode == 0
    after = handcue("doctor", "--hand-models", tmp_path).stdout
    assert "ok   Gesture models" in after and "ok   Hand tracker" in after
