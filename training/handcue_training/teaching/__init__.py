"""The embedding in which taught movements are matched: its training, and the scoring of teaching."""
