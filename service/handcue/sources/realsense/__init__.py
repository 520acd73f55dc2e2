"""Intel RealSense cameras and their recordings."""

from handcue.sources.realsense.devices import Device, list_devices
from handcue.sources.realsense.feed import open_realsense
from handcue.sources.realsense.playback import read_playback

__all__ = ["Device", "list_devices", "open_realsense", "read_playback"]
