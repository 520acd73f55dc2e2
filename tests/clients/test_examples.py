import functools
import http.server
import shutil
import subprocess
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from ..conftest import installed, record_synthetic
from ..server.talking import eventually, publish
from .conftest import ROOT
from .test_clients import subscribed

EXAMPLES = ROOT / "examples"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.mark.parametrize(
    ("example", "gestures", "printed"),
    [
        ("slide_remote.py", ["swipe_left", "swipe_up", "swipe_right"], ["slide 2", "slide 1"]),
        ("pinch_slider.py", ["pinch"], ["volume "]),
        ("print_gestures.mjs", ["swipe_left"], ["swipe_left with the right hand"]),
    ],
)
def test_an_example_runs(launch, service, tmp_path, example, gestures, printed):
    line = subscribed(service, lambda: launch(EXAMPLES / example, service.http))
    publish(service, record_synthetic(tmp_path / "take.jsonl", *gestures))
    for start in printed:
        assert line().startswith(start)


@pytest.mark.parametrize("example", ["slide_remote.py", "print_gestures.mjs"])
def test_an_example_says_that_the_service_is_away(launch, relay, capfd, example):
    relay.cut()
    launch(EXAMPLES / example, relay.url)
    said = []
    eventually(lambda: said.append(capfd.readouterr().err) or "is `handcue serve` running?" in "".join(said))


def test_the_client_works_in_a_page_on_another_port(service, one_swipe):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=ROOT)
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, sync_playwright() as playwright:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page = playwright.chromium.launch(executable_path=path, channel=None if path else "chrome").new_page()
        address = f"http://127.0.0.1:{site.server_port}/examples/cursor.html?service={service.http}"
        subscribed(service, lambda: page.goto(address))
        script = """async ([url, recording]) => {
          const handcue = new (await import("/clients/js/handcue.js")).Handcue(url);
          const [header, ...frames] = recording.trim().split("\\n").map((line) => JSON.parse(line));
          const heard = [];
          const stream = await handcue.stream({ ...header, publish: true }, (m) => heard.push(m.label));
          frames.forEach((frame) => stream.send(frame));
          await stream.end();
          return [heard[1], (await handcue.classify(new File([recording], "take.jsonl"))).label];
        }"""
        assert page.evaluate(script, [service.http, one_swipe.read_text()]) == ["swipe_left"] * 2
        expect(page.locator("div")).to_be_visible(timeout=60_000)
        site.shutdown()


def test_the_types_accept_right_use_and_refuse_wrong(node_project):
    usage = shutil.copy(ROOT / "tests/clients/usage.mts", node_project)
    options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext", "--skipDefaultLibCheck"]
    result = subprocess.run(
        [installed("tsc"), *options, usage], capture_output=True, text=True, cwd=node_project
    )
    assert result.returncode == 0, result.stdout
