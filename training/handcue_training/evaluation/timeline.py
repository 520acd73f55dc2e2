"""A picture of the truth against the events, for studying errors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from handcue.hand.skeleton import TIPS, palm_size
from handcue_training.evaluation.streams import Result

_ROW_S = 40.0
_MAX_ROWS = 24


def plot_timelines(results: Sequence[Result], path: Path) -> None:
    """Rows of up to 40 s, those with the most errors first."""
    rows = [
        (r, start) for r in results for start in np.arange(r.take.times[0], r.take.times[-1], _ROW_S).tolist()
    ]
    rows = sorted(rows, key=lambda row: -_errors(*row))[:_MAX_ROWS]
    figure = Figure((16, 0.5 + 1.5 * len(rows)), layout="constrained")
    figure.suptitle(
        "Bands: truth (green found, red missed). Lines: events. Curves: fingertip x and y, in palms"
    )
    for axes, row in zip(figure.subplots(len(rows), squeeze=False).flat, rows, strict=True):
        _draw(axes, *row)
    figure.savefig(path, dpi=90)


def _errors(result: Result, start: float) -> int:
    times = [event.t for event in result.outcome.false] + [truth.start for truth in result.outcome.missed]
    return sum(start <= t < start + _ROW_S for t in times)


def _draw(axes: Axes, result: Result, start: float) -> None:
    take, outcome = result.take, result.outcome
    if take.trace:
        image = take.trace["image"]
        tips = image.values[:, TIPS[1:3], :2].mean(1)
        axes.plot(image.t, (tips - np.median(tips, 0)) / np.median(palm_size(image.values)), linewidth=0.8)

    def write(t: float, height: float, text: str, colour: str) -> None:
        place = axes.get_xaxis_transform()
        axes.text(t, height, text, color=colour, size=7, transform=place, clip_on=True, parse_math=False)

    found = [truth for truth, _ in outcome.correct]
    for truth in take.annotations:
        colour = "green" if truth in found else "red" if truth in outcome.missed else "grey"
        axes.axvspan(truth.start, truth.end, color=colour, alpha=0.15)
        write(truth.start, 0.88, truth.label, colour)
    for event in result.events:
        colour = "red" if event in outcome.false else "black"
        axes.axvline(event.t, color=colour, linewidth=0.8)
        write(event.t, 0.04, f" {event.label} {event.confidence:.2f}", colour)
    axes.set_xlim(start, min(start + _ROW_S, take.times[-1] + 2))
    axes.set_title(take.name, size=8, loc="left", parse_math=False)
