"""What surrounds a gesture's stroke: getting ready, wind-ups, returns and repeats."""

from handcue.recognition.events import Fingers
from handcue.synthetic import postures
from handcue.synthetic.kinematics import FINGERING, PLACE, Pose, X, Y
from handcue.synthetic.performer import Performer, Stroke

DIRECTIONS = {"swipe_right": (X, 1), "swipe_left": (X, -1), "swipe_up": (Y, 1), "swipe_down": (Y, -1)}


def any_fingering(p: Performer) -> tuple[Pose, Fingers | None]:
    kind = p.pick("open", "open", "open", "relaxed", "one", "one", "two")
    if kind in ("one", "two"):
        return (postures.pointing(p), "one") if kind == "one" else (postures.pointing(p, 2), None)
    return (postures.open_hand if kind == "open" else postures.relaxed)(p), "whole"


def there_and_back(
    p: Performer,
    label: str,
    fingers: Fingers | None,
    start: Pose | None,
    change: Pose,
    seconds: float,
    longest_hold_s: float = 1.0,
) -> None:
    """One stroke or a series. With no `start`, it is made from the pose that the hand is in."""
    if start is None:
        p.wait(p.between(0.15, 1.3))
    else:
        _prepare(p, label, p.at_home() + start + p.slop() / 2, change, seconds)
    repeats = 1 if p.from_rest and p.chance(0.6) else p.pick(1, 1, 1, 1, 1, 2, 3, 4)
    quick = repeats > 1 and p.chance(0.5)
    # Paging through something. Unless it is common, it is taken for a shake.
    if label in DIRECTIONS and seconds < 0.5 and p.chance(0.3):
        repeats, quick = p.pick(3, 3, 4), True
    winds_up = longest_hold_s <= 1 and p.chance(0.1 if p.from_rest else 0.3)
    for left in reversed(range(repeats)):
        stroke, duration = change * p.between(0.88, 1.08) + p.slop(), seconds * p.between(0.85, 1.2)
        wind_up = stroke * (p.between(0.08, 0.35) if winds_up else 0)
        if winds_up:
            p.move(-wind_up, duration * p.between(0.7, 1.8))
            p.wait(p.between(-0.03, 0.15))
        began = p.t
        p.reach(p.pose + stroke + wind_up, duration * (1 + p.sloppiness / 4), p.sloppiness * 0.7)
        p.strokes.append(Stroke(label, began, p.t, fingers))
        if not left and p.chance(0.7 if p.from_rest else 0.15):
            break
        p.wait(p.between(0, 0.15) if quick else p.pick(0.3, 0.7, 1.0, 1.4) * longest_hold_s * p.between(0, 1))
        # A quick series differs from a shake by its slower returns and the pause before each stroke.
        back = p.pose - stroke * p.between(0.8, 1.1) + p.slop() / 2
        slower = p.between(1.35 if quick else 0.9, 2.2) * (0.7 if duration > 0.55 else 1)
        p.reach(back, duration * slower, p.sloppiness * 0.7)
        p.wait(p.between(0.1, 0.35) if quick else p.between(0.7, 2.0) if left else 0)
    linger(p)


def _prepare(p: Performer, label: str, first: Pose, change: Pose, seconds: float) -> None:
    if label not in DIRECTIONS:
        p.get_ready(first, flows=label in ("grab", "pinch"))
    elif p.from_rest or not p.chance(0.2):
        # A stroke that merely carried on from the reach could not be told from it.
        p.get_ready(first, flows=(first - p.pose)[PLACE] @ change[PLACE] <= 0)
    else:
        # From a raised hand, with a backswing that is slower than the stroke and runs straight into it.
        raised = postures.upright(p)
        raised[FINGERING], raised[PLACE] = first[FINGERING], (first + change * p.between(0.2, 0.5))[PLACE]
        p.settle(raised)
        p.wait(p.between(0.2, 1.2))
        p.reach(first, 0.2 + seconds * p.between(1, 1.6))
        p.wait(p.between(-0.12, 0.1))


def linger(p: Performer) -> None:
    p.wait(p.between(0, p.patience * p.pick(0.6, 1.7)) if p.from_rest else p.between(0.5, 1.3))
