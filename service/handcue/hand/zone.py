"""The part of the room in which hands count."""

from dataclasses import dataclass

from handcue.errors import InputError


@dataclass(frozen=True)
class Zone:
    near_m: float = 0.1
    far_m: float = 1.5
    """Covers someone at a desk or a kiosk, and not the people behind them."""
    rectangle: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    """Left, top, right, bottom, as shares of the upright picture seen as in a mirror."""

    def __post_init__(self) -> None:
        left, top, right, bottom = self.rectangle
        if not 0 <= self.near_m < self.far_m:
            raise InputError(
                f"the zone's depth range is empty: give 0 <= near_m < far_m, not {self.near_m}, {self.far_m}"
            )
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise InputError("the zone's rectangle must be left,top,right,bottom, each from 0 to 1")

    def reaches(self, distance_m: float) -> bool:
        return self.near_m <= distance_m <= self.far_m

    def covers(self, x: float, y: float) -> bool:
        """Whether a point of the picture counts. An edge at the picture's own extends beyond it."""
        left, top, right, bottom = self.rectangle
        return left <= min(max(x, 0), 1) <= right and top <= min(max(y, 0), 1) <= bottom
