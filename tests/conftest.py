import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from handcue.hand.axes import project
from handcue.hand.frame import Frame, Hand
from handcue.recognition.bundle import Bundle
from handcue.sources.recording import write_recording
from handcue.sources.synthetic import performance
from handcue.synthetic.gestures import perform
from handcue.synthetic.performer import Performer

# Read before `isolated_environment` clears every HANDCUE_* variable.
DATA = os.environ.get("HANDCUE_DATA")
HANDCUE = (sys.executable, "-m", "handcue")
START_TIMEOUT_S = 90


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keeps the user's own settings out of the tests, and the tests out of the user's HANDCUE_HOME."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("HANDCUE_") and name != "HANDCUE_DATA"]:
            patch.delenv(name)
        patch.setenv("HANDCUE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def data():
    if not (DATA and Path(DATA).is_dir()):
        pytest.skip("set HANDCUE_DATA to the folder of real data")
    return Path(DATA).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI must not pass without a real-data test, whatever made it skip."""
    report = yield
    skipped = call.excinfo and call.excinfo.errisinstance(pytest.skip.Exception)
    if skipped and os.environ.get("CI") and "data" in item.fixturenames:
        report.outcome, report.longrepr = "failed", f"skipped in CI: {call.excinfo.value}"
    return report


def installed(name):
    """The path of a program that a test needs. Only CI must have it."""
    folders = [str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]
    path = shutil.which(name, path=os.pathsep.join(folders))
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"install {name}")
    return path


def record_synthetic(path, *labels):
    performer = Performer()
    for label in labels:
        perform(performer, label)
    times = np.arange(0, performer.t, 1 / 30)
    hands = [Hand(project(joints), joints, side="right") for joints in performer.joints(times)]
    write_recording(path, (Frame(t, (hand,)) for t, hand in zip(times, hands, strict=True)))
    return path


def record_circle(path, radius_m, seconds):
    """The synthetic hand rests, draws a circle and rests."""
    start = next(performance("swipe_left")).hands[0].metric
    times = np.arange(0, seconds + 2, 1 / 30)
    angles = np.pi * (1 - np.cos(np.pi * np.clip((times - 0.8) / seconds, 0, 1)))
    offsets = radius_m * np.stack([np.sin(angles), 1 - np.cos(angles), 0 * angles], -1, dtype=np.float32)
    hands = [Hand(project(start + offset), side="right") for offset in offsets]
    write_recording(path, (Frame(t, (hand,)) for t, hand in zip(times, hands, strict=True)))
    return path


@pytest.fixture(scope="session")
def circles(tmp_path_factory):
    """Four recordings of a gesture that is not built in: three to teach it, and one to try it."""
    folder = tmp_path_factory.mktemp("circles")
    sizes = [(0.07, 1.1), (0.09, 1.3), (0.08, 1.0), (0.075, 1.2)]
    return [record_circle(folder / f"{number}.jsonl", *size) for number, size in enumerate(sizes)]


@pytest.fixture(scope="session")
def bundle():
    return Bundle.load(device="cpu")


@pytest.fixture(scope="session")
def one_swipe(tmp_path_factory):
    """A recording of the synthetic right hand: swipe_left."""
    return record_synthetic(tmp_path_factory.mktemp("recordings") / "one.jsonl", "swipe_left")


@pytest.fixture(scope="session")
def two_swipes(tmp_path_factory):
    """The same with swipe_left, then swipe_up."""
    return record_synthetic(tmp_path_factory.mktemp("recordings") / "two.jsonl", "swipe_left", "swipe_up")


@pytest.fixture(scope="session")
def handcue():
    """`handcue("classify", path)` runs the real command to its end."""

    def run(*arguments, program=HANDCUE, env=None, cwd=None):
        command = [*program, *map(str, arguments)]
        environment = {**os.environ, **(env or {})}
        result = subprocess.run(
            command, capture_output=True, text=True, env=environment, cwd=cwd, timeout=400
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@dataclass
class Service:
    process: subprocess.Popen
    port: int
    log: Path

    @property
    def http(self):
        return f"http://localhost:{self.port}"

    @property
    def ws(self):
        return f"ws://localhost:{self.port}"

    def metric(self, name, **labels):
        families = text_string_to_metric_families(urlopen(f"{self.http}/metrics", timeout=60).read().decode())
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()


def start_service(folder, *arguments, command="serve", program=HANDCUE, env=None):
    log = folder / "service.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*program, command, "--port", "0", *map(str, arguments)],
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env={**os.environ, **(env or {})},
        )
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        if address := re.search(r"Listening on http://\S+:(\d+)", log.read_text()):
            return Service(process, int(address[1]), log)
        time.sleep(0.05)
    process.kill()
    pytest.fail(f"the service did not start:\n{log.read_text()}")


@pytest.fixture
def serve(request, tmp_path_factory):
    """`serve("--source", path)` starts a real `handcue serve` on a free loopback port."""

    def start(*arguments, **options):
        service = start_service(tmp_path_factory.mktemp("service"), *arguments, **options)
        request.addfinalizer(service.stop)
        return service

    return start


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service with no camera, for the tests that need no settings of their own."""
    service = start_service(tmp_path_factory.mktemp("service"), "--source", "none")
    yield service
    service.stop()


@pytest.fixture(scope="session")
def pupil_service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pupil")
    service = start_service(folder, "--source", "none", env={"HANDCUE_HOME": str(folder)})
    yield service
    service.stop()


@pytest.fixture
def pupil(pupil_service):
    """A service that has been taught nothing, whose HANDCUE_HOME is the folder of its log."""
    shutil.rmtree(pupil_service.log.with_name("gestures"), ignore_errors=True)
    urlopen(f"{pupil_service.http}/v1/gestures", timeout=60).close()
    return pupil_service
