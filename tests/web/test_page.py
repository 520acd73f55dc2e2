import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
HAS_INK = """() => {
  const canvas = document.querySelector("canvas");
  return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
}"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        # Where Chrome is not on the PATH, as on macOS and Windows, Playwright knows its place.
        yield playwright.chromium.launch(executable_path=path, channel=None if path else "chrome")


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or a request that would leave this machine."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page = browser.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.route(lambda url: not url.startswith("http://localhost:"), refuse)
    yield page
    page.close()
    assert not faults


def test_the_synthetic_hand_is_drawn_labelled_and_recognised(page, serve):
    service = serve("--source", "synthetic", "--token", "a b")
    page.goto(f"{service.http}/?token=a%20b")
    expect(page.locator("#synthetic")).to_be_visible()
    expect(page.locator("#gestures li")).to_have_count(14)
    expect(page.locator("#log li").first).to_contain_text("right hand")
    expect(page.locator("#hint")).to_be_hidden()
    assert page.evaluate(HAS_INK)


def test_it_says_no_camera_then_reconnects_and_shows_names_as_text(page, serve, one_swipe, tmp_path):
    first = serve("--source", "none")
    page.goto(first.http)
    expect(page.locator("#hint")).to_contain_text("No camera")
    expect(page.locator("#synthetic")).to_be_hidden()
    assert not page.evaluate(HAS_INK)

    first.stop()
    expect(page.locator("#hint")).to_contain_text("Reconnecting")

    serve("--source", shutil.copy(one_swipe, tmp_path / "&lt;b&gt;.jsonl"), "--port", first.port)
    expect(page.locator("#connection")).to_have_text("replay:&lt;b&gt;.jsonl")
    expect(page.locator("#log li")).to_contain_text(["swipe_left"])
    expect(page.locator("#hint")).to_contain_text("ended")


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
