import shutil

import pytest
from websockets.sync.client import connect

from handcue.errors import HandcueError
from handcue.hand.axes import View
from handcue.hand.zone import Zone
from handcue.server import sources
from handcue.settings import ServiceSettings, SourceSettings

from .talking import lines_of, of_type, receive, until

FILE = """
port = 1
sensitivity = 0.1
far_m = 0.7
turn = 270
allow_hosts = ["a.example"]  # café

[cameras."webcam:0"]
turn = 90
far_m = 0.8

[cameras."webcam:1"]
"""


@pytest.fixture
def config(tmp_path):
    return tmp_path / "handcue.toml"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_flags_win_over_variables_and_those_over_the_file(config, monkeypatch, encoding, newline):
    config.write_text(FILE, encoding, newline=newline)
    for name, value in {"CONFIG": str(config), "PORT": "2", "SENSITIVITY": "0.2", "FAR_M": "0.9"}.items():
        monkeypatch.setenv(f"HANDCUE_{name}", value)
    settings = ServiceSettings(port=3)
    assert (settings.port, settings.sensitivity, settings.allow_hosts) == (3, 0.2, ["a.example"])
    own = [settings.for_source(name) for name in SourceSettings().source]
    assert [(each.turn, each.far_m) for each in own] == [(90, 0.9), (270, 0.9)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("sensitivty = 1", "did you mean sensitivity"),
        ("port = 'high'", "port in the settings file"),
        ("[cameras.webcam]\nport = 1", "cameras.webcam.port"),
        ("source = webcam", "line 1"),
    ],
)
def test_a_mistake_in_the_file_is_one_line(handcue, config, text, named):
    config.write_text(text)
    [line] = handcue("serve", "--config", config).stderr.splitlines()
    assert named in line


def test_a_comma_separates_sources_unless_it_is_in_a_file_name(tmp_path):
    (file := tmp_path / "a,b.jsonl").touch()
    assert SourceSettings(source=["webcam:0,webcam:1", str(file)]).source == [
        "webcam:0",
        "webcam:1",
        str(file),
    ]


def test_several_sources_each_have_their_own_settings(serve, config, one_swipe, tmp_path):
    a, b = (shutil.copy(one_swipe, tmp_path / name) for name in ("a.jsonl", "b.jsonl"))
    config.write_text(f"speed = 1000\n[cameras.'{a}']\n[cameras.'{b}']\nlabels = ['tap']")
    service = serve("--config", config)
    with connect(f"{service.ws}/v1/events") as events:
        hello = receive(events)
        messages = until(events, state="ended") + until(events, state="ended")
    assert [camera["source"] for camera in hello["cameras"]] == ["replay:a.jsonl", "replay:b.jsonl"]
    assert len({message["source"] for message in of_type("enter", messages)}) == 2
    assert [message["source"] for message in of_type("gesture", messages)] == ["replay:a.jsonl"]
    assert service.metric("handcue_frames_total", source="replay:b.jsonl") == len(lines_of(one_swipe)) - 1


def test_a_source_given_twice_is_refused(bundle):
    choice = SourceSettings(source="synthetic,synthetic")
    with pytest.raises(HandcueError, match="once"), sources.open_feeds(choice, ServiceSettings(), bundle):
        pass


def test_cameras_and_streams_get_the_tracker_and_the_device(monkeypatch):
    monkeypatch.setattr("handcue.sources.opening.open_webcam", lambda _, camera: camera)
    settings = ServiceSettings(tracker="mediapipe", device="cuda")
    for camera in sources.open_source("webcam", settings, 1), settings.tracking(View(), Zone()):
        assert (camera.tracker, camera.device) == ("mediapipe", "cuda")
