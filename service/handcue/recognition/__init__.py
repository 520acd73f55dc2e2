"""From hands to gestures. No clock, and no I/O apart from loading a bundle."""
