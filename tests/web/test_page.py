import itertools
import json
import shutil
import threading
from collections import deque
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from ..server.talking import eventually, lines_of, publish

INK = """(selector) => {
  const canvas = document.querySelector(selector);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, index) => index % 4 === 3 && value).length;
}"""
DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
ON_GO = """() => {
  const cue = document.querySelector("#lesson strong");
  new MutationObserver(() => cue.textContent === "Go" && perform()).observe(cue, { childList: true });
}"""


@pytest.fixture(scope="module")
def swipe_pictures(data):
    """As a camera gives them, and so not mirrored."""
    pytest.importorskip("pyrealsense2", reason="the scenes are those of the software RealSense")
    from ..sources.rig.scenes import camera_view

    return camera_view(data / "video/swipe_left.gif")


def visit(page, service):
    page.goto(service.http)
    expect(page.locator("#gestures li")).to_have_count(14)


@contextmanager
def performer(service, recording):
    """Publishes the recording's first hand, held still. Calling the result plays its first two seconds."""
    header, *frames = lines_of(recording, publish=True)
    hands, coming, over = [json.loads(frame)["hands"] for frame in frames[:60]], deque(), threading.Event()

    def act():
        with connect(f"{service.ws}/v1/stream?types=frame") as socket:
            socket.send(header)
            for number in itertools.takewhile(lambda _: not over.wait(0.02), itertools.count()):
                socket.send(json.dumps({"t": number / 30, "hands": coming.popleft() if coming else hands[0]}))
                socket.recv(60)

    (thread := threading.Thread(target=act)).start()
    try:
        yield lambda: coming.extend([*hands, *[[]] * 75])
    finally:
        over.set()
        thread.join()


def test_the_synthetic_hand_is_drawn_labelled_and_performs_by_keyboard(page, serve):
    service = serve("--source", "synthetic", "--token", "a b")
    page.goto(f"{service.http}/?token=a%20b")
    expect(page.locator("#synthetic")).to_be_visible()
    expect(page.get_by_label("Play all")).to_be_checked()
    page.locator("#gestures").get_by_role("button", name="expand").press("Enter")
    expect(page.get_by_label("Play all")).not_to_be_checked()
    page.wait_for_function(INK, arg="#hands", polling=200)
    expect(page.locator("#parts canvas")).to_be_visible()
    expect(page.locator("#rate")).to_have_text("30 fps")
    expect(page.locator("#log li").first).to_contain_text("expand")
    expect(page.locator("#probabilities li")).to_contain_text(["expand", "%", "%"])
    expect(page.locator("#gallery .heading")).to_contain_text("1.6")
    assert page.evaluate(INK, "#gestures canvas")


def test_it_says_no_camera_then_reconnects_and_shows_names_as_text(page, serve, one_swipe, tmp_path):
    first = serve("--source", "none")
    page.goto(first.http)
    expect(page.locator("#hint")).to_contain_text("No camera")
    expect(page.locator("#synthetic")).to_be_hidden()
    assert not page.evaluate(INK, "#hands")

    first.stop()
    expect(page.locator("#hint")).to_contain_text("Reconnecting")

    serve("--source", shutil.copy(one_swipe, tmp_path / "&lt;b&gt;.jsonl"), "--port", first.port)
    expect(page.locator("#connection")).to_have_text("replay:&lt;b&gt;.jsonl")
    expect(page.locator("#log li")).to_contain_text(["swipe_left"])
    expect(page.locator("#hint")).to_contain_text("ended")


def test_on_a_phone_it_fits_and_takes_keys_files_and_a_blocked_webcam(page, service, one_swipe):
    page.set_viewport_size({"width": 360, "height": 640})
    visit(page, service)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    for key in "ArrowLeft", "]", "+", "l":
        page.locator("#slides").press(key)
    expect(page.locator("#gallery .heading p")).to_have_text("Midnight, 5 of 5 · 1.6\u00d7 · 90° · liked")

    page.evaluate(DROP, ["<i>take.jsonl", one_swipe.read_text()])
    expect(page.locator("dialog")).to_contain_text("<i>take.jsonl")
    expect(page.locator("#verdict strong")).to_have_text("swipe_left")
    page.evaluate(DROP, ["empty.csv", ""])
    expect(page.locator("#verdict")).to_contain_text("the file is empty")
    page.keyboard.press("Escape")

    page.locator("#hint button").click()
    expect(page.locator("#hint")).to_contain_text("blocked the webcam")


def test_the_webcam_gives_swipe_left_also_after_a_restart(page, serve, webcam, swipe_pictures):
    first, last, dark = swipe_pictures[0], swipe_pictures[-1], np.zeros_like(swipe_pictures[0])
    webcam([*[first] * 12, *swipe_pictures, *[last] * 5, *[dark] * 15])
    service = serve("--source", "none")
    visit(page, service)
    page.locator("#webcam").click()
    expect(page.locator("#log li").first).to_contain_text("swipe_leftright hand")
    expect(page.locator("#latency")).to_contain_text("ms")
    expect(page.locator("#nudge")).to_contain_text("Hand lost")
    assert service.metric("handcue_gestures_total") == 0  # Nobody else hears of it.

    service.stop()
    expect(page.locator("#hint")).to_contain_text("Reconnecting")
    service = serve("--source", "none", "--port", service.port)
    eventually(lambda: service.metric("handcue_frames_total", source="stream"))
    expect(page.locator("#connection")).to_have_text("your webcam")

    track = page.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    page.get_by_role("button", name="Stop the webcam").click()
    assert track.evaluate("(track) => track.readyState") == "ended"
    eventually(lambda: service.metric("handcue_clients", kind="picture_stream") == 0)


def test_a_pose_is_taught_from_the_webcam_and_fires_at_once(page, pupil, webcam, swipe_pictures):
    hand = swipe_pictures[0]
    webcam([hand])
    visit(page, pupil)
    name = page.get_by_label("Name of the new gesture")
    name.fill("Tap")
    name.press("Enter")
    expect(page.locator("#notices")).to_contain_text("Tap is built in")

    name.fill("l'été")
    name.press("Enter")
    expect(page.locator("#lesson")).to_contain_text("example 3 of 3")
    expect(page.locator("#notices")).to_contain_text("Learnt l'été as a pose")
    page.get_by_role("button", name="Stop the webcam").click()
    page.locator("#webcam").click()
    expect(page.locator("#log li").first).to_contain_text("l'été")

    name.fill("another")
    name.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator("#lesson")).to_be_hidden()
    assert [each["name"] for each in httpx.get(f"{pupil.http}/v1/gestures").json()["taught"]] == ["l'été"]


def test_a_movement_keeps_its_direction_and_its_warning_is_shown(page, pupil, one_swipe):
    visit(page, pupil)
    with performer(pupil, one_swipe) as perform:
        expect(page.locator("#hint")).to_be_hidden()
        page.expose_function("perform", perform)
        page.evaluate(ON_GO)
        page.get_by_label("Name of the new gesture").fill("flick")
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("Learnt flick as a movement")
    expect(page.locator("#notices")).to_contain_text("too like swipe_left")
    page.get_by_role("button", name="Teach it again").click()
    expect(page.locator("#lesson small")).to_have_text("flick: example 1 of 3")


def test_taught_gestures_are_listed_renamed_exported_deleted_and_imported(page, pupil, circles):
    visit(page, pupil)
    files = [("file", path.read_bytes()) for path in circles[:3]]
    httpx.post(f"{pupil.http}/v1/gestures?name=circle", files=files, timeout=60).raise_for_status()
    for new_name, answer in ("<img src=x>", "'<img src=x>' cannot be"), ("loop", "Renamed circle to loop"):
        page.get_by_label("Name of circle").fill(new_name)
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text(answer)
    publish(pupil, circles[3])
    expect(page.locator("#log li")).to_contain_text(["loop"])

    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    exported = download.value.path()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Delete loop").click()
    expect(page.locator("#taught li")).to_have_count(0)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import").click()
    chooser.value.set_files(exported)
    expect(page.get_by_label("Name of loop")).to_have_value("loop")


def test_a_realsense_shows_depth_colour_and_parts(page, serve, data, tmp_path):
    pytest.importorskip("pyrealsense2", reason="the RealSense SDK has no build for this platform")
    from ..sources.rig import scenes
    from ..sources.rig.software_camera import SERIAL, Rig

    colours, depths, _ = scenes.with_depth(data / "video/swipe_left.gif")
    rig = Rig(tmp_path)
    rig.show(colours[:1], depths[:1], scenes.GIF_FPS)
    visit(page, serve("--source", "realsense", env=rig.env))
    expect(page.locator("#hint")).to_contain_text("No camera")
    rig.switch(plugged=True)
    expect(page.locator("#connection")).to_have_text(f"realsense:{SERIAL}")
    expect(page.locator("#parts canvas")).to_be_visible()
    corner = "document.querySelector('#picture').getContext('2d').getImageData(2, 2, 1, 1).data[1]"
    expect(page.locator("#picture")).to_be_visible()
    assert page.evaluate(corner) < 10  # The wall is beyond the zone.
    page.get_by_text("Colour", exact=True).click()
    eventually(lambda: page.evaluate(corner) == pytest.approx(int(colours[0, 3, -4, 1]), abs=12))
    page.get_by_text("Skeleton", exact=True).click()
    expect(page.locator("#picture")).to_be_hidden()


def test_the_guide_is_animated(page, service):
    visit(page, service)
    tile = "document.querySelector('#gestures canvas').toDataURL()"
    eventually(lambda: page.evaluate(INK, "#gestures canvas"))
    seen = {page.evaluate(tile)}
    page.emulate_media(reduced_motion="no-preference")
    eventually(lambda: seen.add(page.evaluate(tile)) or len(seen) > 3)


def test_hints_go_by_depth_or_else_by_the_size_of_the_hand(page, service):
    visit(page, service)
    script = """async () => {
      const { nudgeFor } = await import("/assets/hints.js");
      const hand = (distance, palm) => ({ distance, joints: [[0, 0, 0], [0, palm / 2, 0]] });
      const hands = [hand(0.2, 0.15), hand(null, 0.45), hand(0.6, 0.45), hand(null, 0.15), hand(null, 0.06)];
      return hands.map((each) => nudgeFor([each]).split(":")[0]);
    }"""
    assert page.evaluate(script) == ["Too close", "Too close", "", "", "Far away"]


def test_a_page_on_another_loopback_port_can_subscribe_and_classify(page, serve, service, one_swipe):
    page.goto(f"{serve('--source', 'none').http}/healthz")
    script = """async ([http, ws, body]) => {
      const hello = await new Promise((done) => (new WebSocket(`${ws}/v1/events`).onmessage = done));
      const headers = { "Content-Type": "application/octet-stream" };
      const answer = await fetch(`${http}/v1/spot`, { method: "POST", body, headers });
      return [JSON.parse(hello.data).type, (await answer.json()).events[0].label];
    }"""
    assert page.evaluate(script, [service.http, service.ws, one_swipe.read_text()]) == ["hello", "swipe_left"]


def test_the_api_docs_need_no_other_site(page, service):
    page.goto(f"{service.http}/docs")
    expect(page.get_by_text("/v1/classify")).to_be_visible()
