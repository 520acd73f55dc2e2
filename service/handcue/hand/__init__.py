"""The canonical hand: its joints, axes and depth crop. No I/O."""
