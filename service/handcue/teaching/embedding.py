"""The small network that turns a tick into a point, so that performances of one gesture lie close.

`python -m handcue_training.teaching fit` makes its weights. It belongs to no bundle.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from handcue.hand.skeleton import Floats

WEIGHTS, ORDINARY = "embedding.npz", "ordinary"
BAR = 4.0
"""The total that the network learned to give a match with even odds."""
MAX_ROWS = 32
"""The longest template that it was trained on."""
PRIZE_SCALE, SLOPE_SCALE, USUAL_LOG_ROWS = 20.0, 8.0, 2.5
_ZERO = np.zeros((), np.float32)


@cache
def _weights() -> dict[str, Floats]:
    with (files(__package__) / WEIGHTS).open("rb") as file, np.load(file) as stored:
        return {name: np.ascontiguousarray(value.T, np.float32) for name, value in stored.items()}


def ordinary_points() -> Floats:
    """The means of clusters of ticks of waiting, moving about and built-in gestures."""
    return _weights()[ORDINARY].T


def embed(inputs: Floats) -> Floats:
    """The points of one tick's inputs, or of (ticks, INPUT_SIZE)."""
    # For one tick, `dot` costs half of what `@` does.
    w = _weights()
    hidden = np.maximum(inputs.dot(w["hidden.weight"]) + w["hidden.bias"], _ZERO)
    hidden = np.maximum(hidden.dot(w["deeper.weight"]) + w["deeper.bias"], _ZERO)
    points: Floats = hidden.dot(w["point.weight"]) + inputs.dot(w["direct.weight"])
    return points


def weigh(rows: Floats) -> tuple[Floats, Floats]:
    """Prize and slope of a template's points. A tick at distance d gains prize - slope log(1 + d²)."""
    w, count = _weights(), len(rows)
    usual = np.append(np.abs(rows - rows.mean(0)).mean(0), np.log(min(count, MAX_ROWS)) - USUAL_LOG_ROWS)
    context = np.concatenate([rows, np.tile(usual, (count, 1))], 1, dtype=np.float32)
    hidden = np.maximum(context @ w["judge.weight"] + w["judge.bias"], 0)
    prize, slope = np.logaddexp(np.float32(0), hidden @ w["stakes.weight"] + w["stakes.bias"]).T / count
    return PRIZE_SCALE * prize, SLOPE_SCALE * slope
