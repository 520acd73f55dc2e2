"""On an X server of its own, with a window that notes the keys."""

import shutil
import subprocess
import sys

import pytest
from websockets.sync.client import connect

from ..conftest import installed
from ..server.talking import eventually, patched, publish, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would type on the real desktop")

# A replay then goes by its file's name alone, so that a file can stand in for a camera.
POSING = patched(
    "from handcue.sources.replay import Replay",
    "made = Replay.__init__",
    "Replay.__init__ = lambda self, path, *rest: made(self, path, *rest) or setattr(self, 'name', path.stem)",
)


@pytest.fixture(scope="module")
def display():
    command = [
        installed("Xvfb"),
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        "64x64x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def pressed(display):
    """A function that gives each key pressed so far, and whether Control was held."""
    from Xlib import XK, X
    from Xlib.display import Display

    screen = Display(display)
    window = screen.screen().root.create_window(0, 0, 64, 64, 0, X.CopyFromParent, event_mask=X.KeyPressMask)
    window.map()
    window.set_input_focus(X.RevertToParent, X.CurrentTime)
    names = {getattr(XK, f"XK_{name}"): name for name in ("Right", "p")}
    keys = []

    def so_far():
        screen.sync()
        while screen.pending_events():
            event = screen.next_event()
            if event.type == X.KeyPress and (name := names.get(screen.keycode_to_keysym(event.detail, 0))):
                keys.append((name, bool(event.state & X.ControlMask)))
        return keys

    so_far()
    yield so_far
    screen.close()


def test_only_local_cameras_press_keys_and_two_press_once(serve, display, pressed, two_swipes, tmp_path):
    names = ("webcam:0", "realsense:1", "synthetic", "replay:a")
    files = [shutil.copy(two_swipes, tmp_path / f"{name}.jsonl") for name in names]
    config = tmp_path / "handcue.toml"
    config.write_text(
        f"speed = 4\n[keys]\nswipe_left = 'Right'\nswipe_up = 'ctrl+p'\n"
        f"[cameras.'{files[0]}']\nlabels = ['swipe_up']\n[cameras.'{files[1]}']\nlabels = ['swipe_up']\n"
        f"[cameras.'{files[2]}']\n[cameras.'{files[3]}']\n"
    )
    service = serve("--config", config, program=POSING, env={"DISPLAY": display})
    with connect(f"{service.ws}/v1/events") as events:
        for _ in names:
            until(events, state="ended")
    assert len(publish(service, two_swipes)) == 2
    eventually(pressed)
    service.stop()
    assert pressed() == [("p", True)]


def test_a_plain_key_is_pressed(serve, display, pressed, one_swipe, tmp_path):
    arguments = ("--source", shutil.copy(one_swipe, tmp_path / "webcam:0.jsonl"), "--speed", 100)
    service = serve(*arguments, "--keys", "swipe_left=right", program=POSING, env={"DISPLAY": display})
    with connect(f"{service.ws}/v1/events"):
        assert eventually(pressed) == [("Right", False)]


@pytest.mark.parametrize(("has_desktop", "named"), [(True, "page_down"), (False, "DISPLAY")])
def test_a_mistake_is_one_line(handcue, display, has_desktop, named):
    arguments = ("serve", "--port", 0, "--source", "none", "--keys", "tap=pagedown")
    [line] = handcue(*arguments, env={"DISPLAY": display if has_desktop else ""}).stderr.splitlines()
    assert named in line
