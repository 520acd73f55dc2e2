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


def resident_mb(pid="self"):
    """Of a process and all its descendants, on Linux. Libraries that they share count in each."""
    process = Path("/proc", str(pid))
    own_kb = next(
        int(line.split()[1])
        for line in (process / "status").read_text().splitlines()
        if line.startswith("VmRSS")
    )
    children = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    return own_kb * 1024 / 1e6 + sum(map(resident_mb, children))
