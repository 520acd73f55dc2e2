"""What the rows of the benchmark share."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Bench:
    data: Path
    long: bool


@dataclass(frozen=True)
class Result:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def missed(self):
        low = -np.inf if self.at_least is None else self.at_least
        high = np.inf if self.at_most is None else self.at_most
        return not low <= self.value <= high

    def __str__(self):
        limits = {"at most": self.at_most, "at least": self.at_least}
        target = ", ".join(f"{words} {limit:g}" for words, limit in limits.items() if limit is not None)
        mark = "MISS" if self.missed else "ok" if target else ""
        return f"  {mark:<5}{self.name:<48}{self.value:8.3g} {self.unit:<7}{target:<14}{self.note}".rstrip()


def cpu_ms(steps, items, rounds=3):
    """For each step, its mean CPU time per `step(number, item)`, over all threads: the median of the rounds.

    The steps take turns by round, so a change in the machine's load reaches them all.
    """
    times = np.empty((rounds, len(steps)))
    for turn, column in np.ndindex(times.shape):
        start = time.process_time()
        for number, item in enumerate(items, turn * len(items)):
            steps[column](number, item)
        times[turn, column] = time.process_time() - start
    return 1000 * np.median(times, 0) / len(items)


def cpu_s(pid):
    """Of another process and its threads, by the clock that Linux keeps for it."""
    return time.clock_gettime(~pid << 3 | 2)


def memory_mb(pid, field):
    """A field of the process's status, on Linux."""
    lines = Path("/proc", str(pid), "status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def p99(name, delays_s, at_most):
    median, high, worst = 1000 * np.percentile(delays_s, [50, 99, 100])
    note = f"of {len(delays_s):,}; median {median:.1f}, worst {worst:.1f}"
    return Result(f"{name}, p99", high, "ms", at_most, note=note)


def resident_mb(pid="self"):
    """Of a process and all its descendants, on Linux. Libraries that they share count in each."""
    process = Path("/proc", str(pid))
    children = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    return memory_mb(pid, "VmRSS") + sum(map(resident_mb, children))
