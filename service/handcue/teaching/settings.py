"""The settings of teaching."""

from handcue.settings import Settings


class PoseSettings(Settings):
    poses: bool = False
    """Also report fist, open_palm, pointing_up, thumb_up, thumb_down, victory and i_love_you."""
