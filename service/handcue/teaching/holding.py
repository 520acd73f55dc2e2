"""Notices when a pose has been held, once for each time that it is made."""

from dataclasses import dataclass

from handcue.hand.skeleton import Floats
from handcue.teaching.poses import TOLERANCE, pose_points
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.stock import stock_pose

HOLD_TICKS = 6
# A tracker's slip of a few frames does not end a pose.
_SLIP_TICKS, _SPENT_SLIP_TICKS = 4, 9
# A pose that has been reported lasts while the hand is within this many tolerances, so that its edge
# does not chatter.
_STICKY = 1.35
# In log odds: of a perfect likeness, and of a rule that holds.
_PERFECT_MARGIN, _STOCK_MARGIN = 5.0, 2.0


def pose_in(state: Floats, taught: Repertoire, stock: bool, kept: str = "") -> tuple[str, float]:
    """The pose's name and its margin, which is negative if the hand is in none."""
    name, margin = "", -_PERFECT_MARGIN
    if taught.poses:
        name, distance = taught.poses.nearest(pose_points(state))
        margin = _PERFECT_MARGIN * ((_STICKY if name == kept else 1) - distance / TOLERANCE)
    if stock and margin <= 0 and (found := stock_pose(state)) and found not in taught.names:
        return found, _STOCK_MARGIN
    return name, margin


@dataclass(slots=True)
class Hold:
    name: str
    start: int
    last: int
    margin: float
    still_ticks: int = 0
    spent: bool = False
    reported: int = 0

    def lasts(self, tick: int) -> bool:
        return tick - self.last <= (_SPENT_SLIP_TICKS if self.spent else _SLIP_TICKS)


class Holding:
    """Follows one hand."""

    def __init__(self) -> None:
        self._holds: dict[str, Hold] = {}
        self.kept = ""
        """The pose that was spent last, while it lasts."""

    def update(self, tick: int, name: str, margin: float, still: bool) -> Hold | None:
        """The hold that the hand is in on this tick. `name` is empty for none."""
        if self._holds:
            self._holds = {key: hold for key, hold in self._holds.items() if hold.lasts(tick)}
        if self.kept not in self._holds:
            self.kept = ""
        if not name:
            return None
        hold = self._holds.get(name) or self._holds.setdefault(name, Hold(name, tick, tick, margin))
        hold.last, hold.margin = tick, margin
        hold.still_ticks = hold.still_ticks + 1 if still else max(hold.still_ticks - 2, 0)
        return hold

    def wait(self) -> None:
        """The hand is unseen, which ends no pose."""
        for hold in self._holds.values():
            hold.last += 1

    def spend(self, hold: Hold) -> None:
        hold.spent, self.kept = True, hold.name
