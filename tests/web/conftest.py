import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WEBCAM_SIZE, WEBCAM_FPS = (400, 300), 10

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def webcam_file(tmp_path_factory):
    return tmp_path_factory.mktemp("webcam") / "webcam.y4m"


@pytest.fixture(scope="module")
def browser(webcam_file):
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={webcam_file}"]
    write_y4m(webcam_file, np.zeros((1, 8, 8, 3), np.uint8))
    with sync_playwright() as playwright:
        # Where Chrome is not on the PATH, as on macOS and Windows, Playwright knows its place.
        yield playwright.chromium.launch(executable_path=path, channel=None if path else "chrome", args=fake)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the page's policy, or a request for another machine."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page = browser.new_page(viewport={"width": 1000, "height": 700}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.route(lambda url: not url.startswith("http://localhost:"), refuse)
    yield page
    page.close()
    assert not faults


@pytest.fixture
def webcam(page, webcam_file):
    """`webcam(pictures)` allows the page a webcam that loops these RGB pictures."""
    page.context.grant_permissions(["camera"])
    return lambda pictures: write_y4m(webcam_file, pictures)


def write_y4m(path, pictures):
    with path.open("wb") as file:
        file.write(b"YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 C420jpeg\n" % (*WEBCAM_SIZE, WEBCAM_FPS))
        for picture in pictures:
            small = cv2.resize(picture, WEBCAM_SIZE)
            file.write(b"FRAME\n" + cv2.cvtColor(small, cv2.COLOR_RGB2YUV_I420).tobytes())
