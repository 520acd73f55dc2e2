"""`record` with the real SDK and a software camera."""

import signal
import subprocess
import sys
import threading

import pytest

from handcue_training.datasets.reading import find_takes

from ..sources.realsense.conftest import rig, swipe

__all__ = ["rig", "swipe"]


@pytest.mark.parametrize(("stop", "pictures"), [("SIGINT", False), ("SIGTERM", True), ("SIGKILL", False)])
def test_what_was_saved_is_read_by_training_however_it_stops(rig, tmp_path, stop, pictures):
    rig.switch(plugged=True, playing=True, looping=True)
    folder = tmp_path / "mine"
    options = ["--gestures", "flick", "--seconds", "1.5", *["--pictures"] * pictures]
    command = [sys.executable, "-m", "handcue", "record", folder, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        (watchdog := threading.Timer(180, process.kill)).start()
        try:
            for cue in "Saved", "Go!":
                assert any(cue in line for line in process.stdout)
            process.send_signal(getattr(signal, stop))
            # The camera's process holds the pipe too, so this also waits for its end.
            rest = process.communicate(timeout=60)[0]
        finally:
            watchdog.cancel()
            process.kill()
    assert stop == "SIGKILL" or (process.returncode == 0 and "Saved 1 of 10" in rest), rest
    [take] = [read() for read in find_takes(folder)]
    [label] = take.annotations
    assert label.label in ("flick", "none") and 0 < label.start < label.end < take.times[-1]
    assert set(take.trace) == {"image", "metric", "depth"}
    assert {path.suffix for path in folder.iterdir()} == {".jsonl", ".csv", *[".pictures"] * pictures}


@pytest.mark.parametrize(
    ("option", "value", "cure"),
    [
        ("--gestures", "../up", "letters, digits"),
        ("--gestures", "=1+1", "letters"),
        ("--source", "a.mp4", "webcam"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(handcue, tmp_path, option, value, cure):
    result = handcue("record", tmp_path / "mine", option, value)
    assert result.returncode == 1 and cure in result.stderr and not list(tmp_path.iterdir())
