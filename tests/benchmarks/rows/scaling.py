"""CPU time and peak memory of each interface on ten times a usual input, over those on the usual one."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
from tests.benchmarks import recordings
from tests.benchmarks.measuring import Result, cpu_s, memory_mb
from tests.conftest import HANDCUE, start_service

TRAIN = (sys.executable, "-m", "handcue_training")
USUAL_S = {"classify": 3, "spot": 60}
USUAL_TAKES, BATCH = 100, 10
# Ten, and a fifth for the noise between two runs.
LINEAR = 12
RECIPE = f"""
thresholds = {{ candidate = 0.1, fire = 0.5, spotter_share = 0.5 }}
[spotter]
width = 96
dilations = [1]
steps = 1
batch = 4096
learning_rate = 0.005
lateness_cost = 1
mix = {{ recording = 1 }}
[members.image]
features = "points_and_motion"
width = 96
steps = 1
batch = {BATCH}
learning_rate = 0.004
live_share = 0.6
mix = {{ recording = 1 }}
clip_weight = 1
live_weight = 1
"""


def run(*command):
    """Seconds of CPU time and peak MB, start-up and workers included."""
    # Linux starts a child's peak from its parent's size, so a small process goes between.
    usage = "u = resource.getrusage(resource.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss)"
    between = f"import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); {usage}"
    done = subprocess.run([sys.executable, "-c", between, *map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seconds, peak_kb = map(float, done.stdout.splitlines()[-1].split())
    return seconds, peak_kb * 1024 / 1e6


def post(service, endpoint, path):
    """The server's seconds of CPU time for one request, and its peak MB so far."""
    pid = service.process.pid
    before_s = cpu_s(pid)
    httpx.post(f"{service.http}/v1/{endpoint}", content=path.read_bytes(), timeout=300).raise_for_status()
    return cpu_s(pid) - before_s, memory_mb(pid, "VmHWM")


def compared(name, usual, larger):
    for what, unit, small, large in zip(("time", "memory"), ("s", "MB"), usual, larger, strict=True):
        yield Result(f"{name}: {what}", large / small, "x", LINEAR, note=f"{small:.3g} to {large:.3g} {unit}")


def files(data, folder):
    service = start_service(folder, "--device", "cpu", "--source", "none")
    try:
        for job, seconds in USUAL_S.items():
            paths = [recordings.write(folder / f"{n}.jsonl", data, n) for n in (seconds, 10 * seconds)]
            commands = [run(*HANDCUE, job, "--device", "cpu", path) for path in paths]
            yield from compared(f"{job}, {seconds} s of frames", *commands)
            post(service, job, paths[0])  # The first request also pays for imports and buffers.
            yield from compared(f"/v1/{job}", *(post(service, job, path) for path in paths))
    finally:
        service.stop()


def training(data, folder):
    """Training goes by steps. An epoch here is as many windows as there are takes, for the image member."""
    takes, costs = sorted((data / "streams/nvgesture").glob("*/*.jsonl")), []
    (folder / "recipe.toml").write_text(RECIPE)
    for count in USUAL_TAKES, 10 * USUAL_TAKES:
        source, work = folder / f"takes_{count}", folder / f"work_{count}"
        source.mkdir()
        for number, take in enumerate(takes[:count]):
            for suffix in ".jsonl", ".labels.csv":
                shutil.copy(take.with_suffix(suffix), source / f"{number}{suffix}")
        prepared = run(*TRAIN, "prepare", source, "--work", work)
        fit = "fit", "--work", work, "--recipe", folder / "recipe.toml", "--fold", "all", "--only", "image"
        costs.append((prepared, run(*TRAIN, *fit, "--steps", count // BATCH, "--device", "cpu")))
    for name, pair in zip(("prepare", "a training epoch"), zip(*costs, strict=True), strict=True):
        yield from compared(f"{name}, {USUAL_TAKES} takes", *pair)


def measure(bench):
    for name, command in ("handcue", HANDCUE), ("handcue-train", TRAIN):
        yield Result(f"{name} --help", run(*command, "--help")[0], "s", note="of CPU time")
    with tempfile.TemporaryDirectory() as folder:
        yield from files(bench.data, Path(folder))
        yield from training(bench.data, Path(folder))
